//! Holds the blocks against the definitions of the standards, which are summed here term by term.

use std::array::from_fn;

use super::coefficients::{Values, decode, encode};
use super::*;
use crate::Seeded;

/// q, the root of unity and the layers, from section 4.3 of FIPS 203 and section 7.5 of FIPS 204.
const STANDARDS: [(&str, i64, i64, u32); 2] =
    [("ml-kem", 3329, 17, 7), ("ml-dsa", 8_380_417, 1753, 8)];

fn block(name: &str) -> Block {
    Block::all().find(|block| block.name() == name).unwrap()
}

fn seeded(block: Block, convention: &Convention) -> BlockJob {
    BlockCase::SEEDED.job(block, convention, &mut Seeded::new(1, "block"))
}

fn operands(job: &BlockJob) -> Vec<Values> {
    job.inputs.iter().map(|input| decode(input, &job.convention.input)).collect()
}

fn reversed(index: usize, bits: u32) -> usize {
    (0..bits).map(|bit| (index >> bit & 1) << (bits - 1 - bit)).sum()
}

/// Takes `f` modulo X^length - root^(2 BitRev(i) + 1) for each i, by Horner's rule.
fn evaluated(f: &Values, q: i64, root: i64, layers: u32) -> Values {
    let length = 256 >> layers;
    from_fn(|index| {
        let exponent = 2 * reversed(index / length, layers) + 1;
        let point = (0..exponent).fold(1, |power, _| power * root % q);
        let terms = f.iter().skip(index % length).step_by(length).rev();
        terms.fold(0, |sum, term| (sum * point + term).rem_euclid(q))
    })
}

fn schoolbook(a: &Values, b: &Values, q: i64) -> Values {
    from_fn(|k| {
        let term = |i: usize| if i <= k { a[i] * b[k - i] } else { -a[i] * b[256 + k - i] };
        (0..256).map(term).sum::<i64>().rem_euclid(q)
    })
}

#[test]
fn each_block_computes_what_its_standard_defines_with_any_root() {
    for (scheme, q, standard_root, layers) in STANDARDS {
        for root in [standard_root, standard_root.pow(5) % q] {
            let ntt = |f: &Values| evaluated(f, q, root, layers);
            let run = |operation: &str, inputs: &[Values]| {
                let block = block(&format!("{scheme}-{operation}"));
                let convention = Convention { root: root as u32, ..block.default_convention() };
                let inputs = inputs.iter().map(|input| encode(input, &convention.input)).collect();
                let job = BlockJob { block, convention, inputs };
                job.values_of(&job.modelled())
            };
            let product = block(&format!("{scheme}-product"));
            let [a, b] = operands(&seeded(product, &product.default_convention()))[..] else {
                panic!("a product has two inputs");
            };
            assert_eq!(run("ntt", &[a]), ntt(&a));
            assert_eq!(run("intt", &[ntt(&a)]), a);
            assert_eq!(run("pointwise", &[ntt(&a), ntt(&b)]), ntt(&schoolbook(&a, &b, q)));
            assert_eq!(run("product", &[a, b]), schoolbook(&a, &b, q));
        }
    }
}

#[test]
fn coefficients_lie_without_gaps_in_twos_complement() {
    let layout = |bits, range| Layout { bits, range, order: Order::STANDARD };
    let values = from_fn(|index| [0x123, -2][index % 2]);
    assert_eq!(encode(&values, &layout(12, -5..=5))[..3], [0x23, 0xE1, 0xFF]);
    for bits in [12, 23, 32, 64] {
        let signed = layout(bits, -5..=5);
        assert_eq!(decode(&encode(&values, &signed), &signed), values);
    }
    assert_eq!(decode(&[0x23, 0xE1, 0xFF], &layout(12, 0..=5))[..3], [0x123, 0xFFE, 0]);
}

#[test]
fn a_range_admits_each_value_of_the_right_residue_and_nothing_beyond_its_ends() {
    let ntt = block("ml-kem-ntt");
    let mut convention = ntt.default_convention();
    convention.output.range = -3328..=3000;
    let mut job = seeded(ntt, &convention);
    // The NTT of a constant has that constant in each even place.
    job.inputs[0] = encode(&from_fn(|index| if index == 0 { 3001 } else { 0 }), &convention.input);
    let is_right = |even, odd| {
        let output = encode(&from_fn(|index| [even, odd][index % 2]), &convention.output);
        let is_right = job.wrong_coefficients(&output).is_empty();
        assert_eq!(job.normalised(&output) == job.modelled(), is_right);
        is_right
    };
    assert!(is_right(-328, 0));
    assert!(!is_right(3001, 0));
    assert!(!is_right(-328, -3329));
    assert!(!is_right(-327, 0));
}

#[test]
fn the_search_names_the_convention_of_a_block_and_none_for_one_wrong_coefficient() {
    let ntt = block("ml-kem-ntt");
    let job = seeded(ntt, &ntt.default_convention());
    let f = operands(&job)[0];
    let standard = evaluated(&f, 3329, 17, 7);
    let line = |output: Values| {
        let mut found = job.find_convention(&encode(&output, &job.convention.output))?;
        let seen = *output.iter().min()?..=*output.iter().max()?;
        found.output.range = ntt.usual_range(&found, &seen);
        ntt.manifest_line(&found)
    };
    let of_reversed = evaluated(&from_fn(|index| f[reversed(index, 8)]), 3329, 17, 7);
    let of_shuffled = evaluated(&from_fn(|i| f[i & !5 | (i & 1) << 2 | i >> 2 & 1]), 3329, 17, 7);
    let rotated = |i: usize| i & 3 | (i >> 3) << 2 | (i >> 2 & 1) << 7;
    let of_rotated = evaluated(&from_fn(|index| f[rotated(index)]), 3329, 17, 7);
    let of_swapped = evaluated(&from_fn(|index| f[index ^ 3]), 3329, 17, 7);
    let cases: [(Values, &str); 9] = [
        (standard.map(|value| value * 169 % 3329), r#"factor = "2^-16""#),
        (standard.map(|value| value * 5 % 3329 + 3329), "factor = 5, output_range = [0, 6657]"),
        (standard.map(|value| (value + 1664) % 3329 - 1664), "output_range = [-1664, 1664]"),
        (
            from_fn(|index| standard[2 * reversed(index / 2, 7) + index % 2]),
            r#"output_order = "bit-reversed-pairs""#,
        ),
        (
            from_fn(|index| of_rotated[reversed(index, 8)]),
            r#"input_order = [0, 1, 3, 4, 5, 6, 7, 2], output_order = "bit-reversed""#,
        ),
        (of_reversed, r#"input_order = "bit-reversed""#),
        (of_shuffled, "input_order = [2, 1, 0, 3, 4, 5, 6, 7]"),
        (from_fn(|index| of_swapped[index ^ 3]), "first_on_top = 4"),
        (evaluated(&f, 3329, 1584, 7), "root = 1584"),
    ];
    for (mut output, entries) in cases {
        assert_eq!(line(output), Some(format!("convention = {{ {entries} }}")));
        output[77] += 1;
        assert_eq!(line(output), None, "{entries}");
    }
}

#[test]
fn a_factor_is_read_as_it_is_written_and_is_told_by_its_cause() {
    let inverse = block("ml-kem-intt");
    // FIPS 203, Algorithm 10, scales by 3303, which is 1/128.
    assert_eq!(inverse.parse_factor("2^-7"), Ok(3303));
    assert_eq!(inverse.parse_factor("-1"), Ok(3328));
    assert!(inverse.parse_factor("6658").is_err());
    assert!(inverse.parse_factor("R").is_err());
    for (factor, words) in [
        (128, "2^7 (it lacks the scaling by 1/128)"),
        (1665, "2^-1 (it scales by 1/256 in place of 1/128)"),
        (2285, "2^16 (the Montgomery factor R, with R = 2^16)"),
        (128 * 169 % 3329, "2^-9 (it lacks the scaling by 1/128, and the Montgomery factor R^-1"),
        (3, "3, which is no usual factor"),
    ] {
        let convention = Convention { factor, ..inverse.default_convention() };
        assert!(inverse.describe(&convention)[0].contains(words), "{words}");
    }
}

#[test]
fn every_case_keeps_to_the_input_range_and_a_solved_one_gives_its_result() {
    for block in Block::all() {
        let mut convention = Convention { factor: 77, ..block.default_convention() };
        convention.input.range = block.centred_range();
        convention.input.order = Order::NAMED[1].1;
        let greatest = i64::from(block.modulus()) - 1;
        let mut solved = 0;
        for case in BlockCase::edges(block, false) {
            let job = case.job(block, &convention, &mut Seeded::new(2, "edges"));
            assert!(job.under(&convention).is_some());
            if case.title(block, &convention) == format!("inputs that give {greatest} throughout") {
                assert_eq!(job.values_of(&job.modelled()), [greatest; 256], "{}", block.name());
                solved += 1;
            }
        }
        assert_eq!(solved, 1);
    }
}
