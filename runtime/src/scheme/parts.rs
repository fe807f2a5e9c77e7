//! The named parts of a packed value, such as `rho` and `t` in a public key.

use std::ops::Range;

/// Coefficients in one polynomial of [`Parts::polynomial`] and [`Parts::vector`].
const COEFFICIENTS: usize = 256;

/// The most entries that one value can have.
const MOST_ENTRIES: usize = 8;

/// One named stretch of a value's bytes, such as `rho` or `t[1]`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// The standard's name for it.
    pub name: String,
    /// Where it lies in the value.
    pub bytes: Range<usize>,
    /// The bits of each coefficient, if the part is a polynomial.
    pub coefficient_bits: Option<usize>,
}

/// A stretch of a value's bytes with the name that a core's manifest gives it, such as `rho` or `t`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// It has only letters, digits and `_`.
    pub name: &'static str,
    /// Where it lies in the value.
    pub bytes: Range<usize>,
    /// The number of its polynomials, if it is a vector.
    pub polynomials: Option<usize>,
}

/// A byte string, a polynomial or a vector of polynomials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    name: &'static str,
    /// The name of the [`Field`] that it is, or is a part of.
    field: &'static str,
    /// The number of polynomials, if it is a vector.
    elements: Option<usize>,
    bytes_each: usize,
    coefficient_bits: Option<usize>,
}

/// The layout of a key, a seed, a ciphertext or a signature: its parts, one after the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parts {
    entries: [Option<Entry>; MOST_ENTRIES],
    count: usize,
    bytes: usize,
}

impl Parts {
    /// The empty layout, to which parts are added.
    pub const NONE: Self = Self { entries: [None; MOST_ENTRIES], count: 0, bytes: 0 };

    /// Adds a string of `bytes` bytes.
    pub const fn string(self, name: &'static str, bytes: usize) -> Self {
        self.add(Entry {
            name,
            field: name,
            elements: None,
            bytes_each: bytes,
            coefficient_bits: None,
        })
    }

    /// Adds a polynomial with 256 coefficients of `bits` bits.
    pub const fn polynomial(self, name: &'static str, bits: usize) -> Self {
        self.add(Entry::polynomials(name, None, bits))
    }

    /// Adds a vector of `length` such polynomials. They are called `name[0]`, `name[1]` and so on.
    pub const fn vector(self, name: &'static str, length: usize, bits: usize) -> Self {
        self.add(Entry::polynomials(name, Some(length), bits))
    }

    /// Gives the last entry another name as a [`Field`]. Neighbours with one name are one field.
    pub const fn as_field(mut self, name: &'static str) -> Self {
        if let Some(entry) = &mut self.entries[self.count - 1] {
            entry.field = name;
        }
        self
    }

    const fn add(mut self, entry: Entry) -> Self {
        self.entries[self.count] = Some(entry);
        self.count += 1;
        self.bytes += match entry.elements {
            Some(elements) => elements * entry.bytes_each,
            None => entry.bytes_each,
        };
        self
    }

    /// Returns the size of the whole value.
    pub const fn bytes(&self) -> usize {
        self.bytes
    }

    /// Lists the fields in order.
    pub fn fields(&self) -> Vec<Field> {
        let mut fields: Vec<Field> = Vec::new();
        let mut start = 0;
        for entry in self.entries.iter().flatten() {
            let end = start + entry.elements.unwrap_or(1) * entry.bytes_each;
            match fields.last_mut() {
                Some(last) if last.name == entry.field => last.bytes.end = end,
                _ => fields.push(Field {
                    name: entry.field,
                    bytes: start..end,
                    polynomials: entry.elements,
                }),
            }
            start = end;
        }
        fields
    }

    /// Lists the parts in order, with each polynomial of a vector on its own.
    pub fn list(&self) -> Vec<Part> {
        let mut parts = Vec::new();
        let mut start = 0;
        for entry in self.entries.iter().flatten() {
            for name in entry.names() {
                let end = start + entry.bytes_each;
                let coefficient_bits = entry.coefficient_bits;
                parts.push(Part { name, bytes: start..end, coefficient_bits });
                start = end;
            }
        }
        parts
    }
}

impl Entry {
    const fn polynomials(name: &'static str, elements: Option<usize>, bits: usize) -> Self {
        Self {
            name,
            field: name,
            elements,
            bytes_each: COEFFICIENTS * bits / 8,
            coefficient_bits: Some(bits),
        }
    }

    fn names(&self) -> Vec<String> {
        match self.elements {
            Some(elements) => {
                (0..elements).map(|index| format!("{}[{index}]", self.name)).collect()
            }
            None => vec![self.name.to_owned()],
        }
    }
}
