//! Runs NIST's harness on the host build, for files to feed the C test bench. The generator here is
//! built on the `aes` crate, and so holds the bench's own to account.

use std::fmt::Write;

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use pqcha_kernels::Argument::{self, Pointer, Value};

/// AES-256 CTR_DRBG, as the harness uses it.
struct Generator {
    key: [u8; 32],
    counter: u128,
}

impl Generator {
    fn new(seed: &[u8]) -> Self {
        let mut generator = Self { key: [0; 32], counter: 0 };
        generator.update(seed);
        generator
    }

    fn keystream(&mut self, size: usize) -> Vec<u8> {
        let cipher = Aes256::new(&self.key.into());
        let blocks = (0..size.div_ceil(16)).flat_map(|_| {
            self.counter = self.counter.wrapping_add(1);
            let mut block = self.counter.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            <[u8; 16]>::from(block)
        });
        blocks.take(size).collect()
    }

    fn update(&mut self, data: &[u8]) {
        let next: Vec<u8> = self.keystream(48).iter().zip(data).map(|(a, b)| a ^ b).collect();
        self.key = next[..32].try_into().unwrap();
        self.counter = u128::from_be_bytes(next[32..].try_into().unwrap());
    }

    fn draw(&mut self, size: usize) -> Vec<u8> {
        let drawn = self.keystream(size);
        self.update(&[0; 48]);
        drawn
    }
}

/// Aligned, and larger than any key, or any signed message here.
#[repr(align(8))]
struct Buffer([u8; 8192]);

impl Buffer {
    fn holding(content: &[u8]) -> Self {
        let mut buffer = Self([0; 8192]);
        buffer.0[..content.len()].copy_from_slice(content);
        buffer
    }

    fn port(&mut self) -> Argument {
        Pointer(self.0.as_mut_ptr())
    }
}

/// Calls a PE, which must succeed. Every pointer is to a `Buffer` of its own.
fn call(name: &str, arguments: &[Argument]) {
    let kernel = pqcha_kernels::all().iter().find(|kernel| kernel.name() == name).unwrap();
    // SAFETY: this module passes only pointers to distinct `Buffer`s, and lengths that fit them.
    assert_eq!(unsafe { kernel.call(arguments) }, 0, "{name}");
}

/// Calls a PE with no arguments at all.
pub fn call_bare(name: &str) {
    call(name, &[]);
}

/// The sizes of pk, sk, and ct or the signature.
fn sizes(family: &str) -> [usize; 3] {
    match family {
        "kyber2" | "mlkem512" => [800, 1632, 768],
        "kyber3" | "mlkem768" => [1184, 2400, 1088],
        "dilithium2" => [1312, 2528, 2420],
        "mldsa44" => [1312, 2560, 2420],
        _ => panic!("no sizes are listed for {family}"),
    }
}

fn kem_fields(family: &str, mut generator: Generator) -> String {
    let [mut pk, mut sk, mut ct, mut ss] = [(); 4].map(|()| Buffer::holding(&[]));
    let mut coins = Buffer::holding(&if family.starts_with("mlkem") {
        generator.draw(64)
    } else {
        [generator.draw(32), generator.draw(32)].concat()
    });
    let mut buf = Buffer::holding(&generator.draw(32));
    call(&format!("{family}_keygen"), &[pk.port(), sk.port(), coins.port()]);
    call(&format!("{family}_enc"), &[ct.port(), ss.port(), pk.port(), buf.port()]);

    let [pk_size, sk_size, ct_size] = sizes(family);
    let [pk, sk, ct, ss] =
        [&pk.0[..pk_size], &sk.0[..sk_size], &ct.0[..ct_size], &ss.0[..32]].map(hex::encode_upper);
    format!("pk = {pk}\nsk = {sk}\nct = {ct}\nss = {ss}\n")
}

fn signature_fields(family: &str, mut generator: Generator, msg: &[u8], hedged: bool) -> String {
    let [mut pk, mut sk, mut sm, mut length, mut prefix] = [(); 5].map(|()| Buffer::holding(&[]));
    let mut coins = Buffer::holding(&generator.draw(32));
    let mut rnd = Buffer::holding(&if hedged { generator.draw(32) } else { Vec::new() });
    let (mut m, mlen) = (Buffer::holding(msg), msg.len());
    call(&format!("{family}_keygen"), &[pk.port(), sk.port(), coins.port()]);
    let mut arguments = vec![sm.port(), length.port(), m.port(), Value(mlen as u64), sk.port()];
    if family.starts_with("mldsa") {
        arguments.extend([prefix.port(), Value(2), Value(0), rnd.port()]);
    }
    call(&format!("{family}_sign"), &arguments);

    let [pk_size, sk_size, signature_size] = sizes(family);
    let smlen = signature_size + mlen;
    let [msg, pk, sk, sm] =
        [msg, &pk.0[..pk_size], &sk.0[..sk_size], &sm.0[..smlen]].map(hex::encode_upper);
    format!("mlen = {mlen}\nmsg = {msg}\npk = {pk}\nsk = {sk}\nsmlen = {smlen}\nsm = {sm}\n")
}

/// The first `records` of the standard file for a family of PEs, such as `kyber2`.
pub fn rsp(family: &str, records: usize, hedged: bool) -> String {
    let mut outer = Generator::new(&Vec::from_iter(0..48));
    let mut text = format!("# {family}\n\n");
    for count in 0..records {
        let seed = outer.draw(48);
        let generator = Generator::new(&seed);
        let fields = if family.starts_with("kyber") || family.starts_with("mlkem") {
            kem_fields(family, generator)
        } else {
            signature_fields(family, generator, &outer.draw(33 * (count + 1)), hedged)
        };
        writeln!(text, "count = {count}\nseed = {}\n{fields}", hex::encode_upper(seed)).unwrap();
    }
    text
}

/// `text` with one bit changed in byte `index` of the last `field`.
pub fn altered(text: &str, field: &str, index: usize) -> String {
    let label = format!("\n{field} = ");
    let at = text.rfind(&label).unwrap() + label.len() + 2 * index;
    let byte = u8::from_str_radix(&text[at..at + 2], 16).unwrap();
    format!("{}{:02X}{}", &text[..at], byte ^ 1, &text[at + 2..])
}
