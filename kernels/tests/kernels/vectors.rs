//! Makes `.rsp` files for the C testbench, by running NIST's harness on the host build of the kernels.
//!
//! The random generator here is built on the `aes` crate, so it also checks the testbench's own generator.

use std::fmt::Write;

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};
use pqcha_kernels::Argument::{self, Pointer, Value};

const BLOCK_BYTES: usize = 16;
const KEY_BYTES: usize = 32;
const DRBG_SEED_BYTES: usize = KEY_BYTES + BLOCK_BYTES;

/// The size of a scheme's seeds, coins and shared secrets.
const SEED_BYTES: usize = 32;

/// The harness's first message has this many bytes, and each later one has this many more.
const MESSAGE_STEP_BYTES: usize = 33;

/// This is more than any key or signed message in these tests has.
pub const BUFFER_BYTES: usize = 8192;

/// AES-256 CTR_DRBG, as the harness uses it.
struct Generator {
    key: [u8; KEY_BYTES],
    counter: u128,
}

impl Generator {
    fn new(seed: &[u8]) -> Self {
        let mut generator = Self { key: [0; KEY_BYTES], counter: 0 };
        generator.update(seed);
        generator
    }

    fn keystream(&mut self, size: usize) -> Vec<u8> {
        let cipher = Aes256::new(&self.key.into());
        let mut stream = Vec::new();
        while stream.len() < size {
            self.counter = self.counter.wrapping_add(1);
            let mut block = self.counter.to_be_bytes().into();
            cipher.encrypt_block(&mut block);
            stream.extend(<[u8; BLOCK_BYTES]>::from(block));
        }
        stream.truncate(size);
        stream
    }

    fn update(&mut self, data: &[u8]) {
        let mut state = self.keystream(DRBG_SEED_BYTES);
        for (state_byte, data_byte) in state.iter_mut().zip(data) {
            *state_byte ^= data_byte;
        }
        let (key, counter) = state.split_at(KEY_BYTES);
        self.key = key.try_into().unwrap();
        self.counter = u128::from_be_bytes(counter.try_into().unwrap());
    }

    fn draw(&mut self, size: usize) -> Vec<u8> {
        let drawn = self.keystream(size);
        self.update(&[0; DRBG_SEED_BYTES]);
        drawn
    }
}

/// Memory for one argument of a PE, aligned as the PEs need it.
#[repr(align(8))]
pub struct Buffer {
    pub bytes: [u8; BUFFER_BYTES],
}

impl Buffer {
    fn zeroed() -> Self {
        Self { bytes: [0; BUFFER_BYTES] }
    }

    fn holding(content: &[u8]) -> Self {
        let mut buffer = Self::zeroed();
        buffer.bytes[..content.len()].copy_from_slice(content);
        buffer
    }

    fn pointer(&mut self) -> Argument {
        Pointer(self.bytes.as_mut_ptr())
    }

    /// Returns the first `size` bytes in hexadecimal.
    fn hex(&self, size: usize) -> String {
        hex::encode_upper(&self.bytes[..size])
    }
}

/// Calls a PE, which must succeed. Each pointer among `arguments` must point to a `Buffer` of its own.
fn call(name: &str, arguments: &[Argument]) {
    let kernel = pqcha_kernels::all().iter().find(|kernel| kernel.name() == name).unwrap();
    // SAFETY: this module passes only pointers to distinct `Buffer`s, and lengths that fit them.
    let status = unsafe { kernel.call(arguments) };
    assert_eq!(status, 0, "{name}");
}

pub fn call_without_arguments(name: &str) {
    call(name, &[]);
}

/// The sizes of a scheme, in bytes.
struct Sizes {
    pk: usize,
    sk: usize,
    /// The size of a ciphertext or a signature.
    output: usize,
}

fn sizes(scheme: &str) -> Sizes {
    match scheme {
        "kyber2" | "mlkem512" => Sizes { pk: 800, sk: 1632, output: 768 },
        "kyber3" | "mlkem768" => Sizes { pk: 1184, sk: 2400, output: 1088 },
        "dilithium2" => Sizes { pk: 1312, sk: 2528, output: 2420 },
        "mldsa44" => Sizes { pk: 1312, sk: 2560, output: 2420 },
        _ => panic!("no sizes are listed for {scheme}"),
    }
}

/// Returns pk and sk, which the scheme's PE generates from `coins`.
pub fn generate_keys(scheme: &str, coins: &[u8]) -> (Buffer, Buffer) {
    let mut pk = Buffer::zeroed();
    let mut sk = Buffer::zeroed();
    let mut coins = Buffer::holding(coins);
    call(&format!("{scheme}_keygen"), &[pk.pointer(), sk.pointer(), coins.pointer()]);
    (pk, sk)
}

/// Returns the ciphertext and the tag of `text`, with a 12-byte IV of zeros and no additional data.
pub fn seal(key: &[u8], text: &[u8]) -> (Buffer, Buffer) {
    let [mut ct, mut tag, mut aad, mut iv] = [(); 4].map(|()| Buffer::zeroed());
    let [mut key, mut pt] = [key, text].map(Buffer::holding);
    let outputs = [ct.pointer(), tag.pointer()];
    let text = [pt.pointer(), Value(text.len() as u64)];
    let others = [aad.pointer(), Value(0), iv.pointer(), Value(12), key.pointer()];
    call("aes256gcm_seal", &[&outputs[..], &text, &others].concat());
    (ct, tag)
}

/// Returns the lines of a KEM's record that follow its seed.
fn kem_fields(scheme: &str, mut generator: Generator) -> String {
    // The harness takes d || z in one draw for ML-KEM, and in two for round 3.
    let coins = if scheme.starts_with("mlkem") {
        generator.draw(2 * SEED_BYTES)
    } else {
        [generator.draw(SEED_BYTES), generator.draw(SEED_BYTES)].concat()
    };
    let (mut pk, sk) = generate_keys(scheme, &coins);

    let mut ct = Buffer::zeroed();
    let mut ss = Buffer::zeroed();
    let mut buf = Buffer::holding(&generator.draw(SEED_BYTES));
    call(&format!("{scheme}_enc"), &[ct.pointer(), ss.pointer(), pk.pointer(), buf.pointer()]);

    let sizes = sizes(scheme);
    let pk = pk.hex(sizes.pk);
    let sk = sk.hex(sizes.sk);
    let ct = ct.hex(sizes.output);
    let ss = ss.hex(SEED_BYTES);
    format!("pk = {pk}\nsk = {sk}\nct = {ct}\nss = {ss}\n")
}

/// Returns the lines of a signature scheme's record that follow its seed.
fn signature_fields(scheme: &str, mut generator: Generator, msg: &[u8], hedged: bool) -> String {
    let (pk, mut sk) = generate_keys(scheme, &generator.draw(SEED_BYTES));

    let mlen = msg.len();
    let mut m = Buffer::holding(msg);
    let mut sm = Buffer::zeroed();
    let mut sm_length = Buffer::zeroed();
    let mut arguments =
        vec![sm.pointer(), sm_length.pointer(), m.pointer(), Value(mlen as u64), sk.pointer()];

    // ML-DSA also takes a prefix, a mode and rnd. The prefix of an empty context is 00 00.
    let mut prefix = Buffer::zeroed();
    let prefix_length = Value(2);
    let mode = Value(0);
    let mut rnd =
        if hedged { Buffer::holding(&generator.draw(SEED_BYTES)) } else { Buffer::zeroed() };
    if scheme.starts_with("mldsa") {
        arguments.extend([prefix.pointer(), prefix_length, mode, rnd.pointer()]);
    }
    call(&format!("{scheme}_sign"), &arguments);

    let sizes = sizes(scheme);
    let smlen = sizes.output + mlen;
    let msg = hex::encode_upper(msg);
    let pk = pk.hex(sizes.pk);
    let sk = sk.hex(sizes.sk);
    let sm = sm.hex(smlen);
    format!("mlen = {mlen}\nmsg = {msg}\npk = {pk}\nsk = {sk}\nsmlen = {smlen}\nsm = {sm}\n")
}

/// Returns the first `records` records of the standard file for `scheme`, such as `kyber2`.
pub fn rsp(scheme: &str, records: usize, hedged: bool) -> String {
    // The harness draws each record's seed and message from a generator seeded with 0, 1, ..., 47.
    let first_seed: Vec<u8> = (0..).take(DRBG_SEED_BYTES).collect();
    let mut file_generator = Generator::new(&first_seed);
    let mut text = format!("# {scheme}\n\n");
    for count in 0..records {
        let seed = file_generator.draw(DRBG_SEED_BYTES);
        let generator = Generator::new(&seed);
        let fields = if scheme.starts_with("kyber") || scheme.starts_with("mlkem") {
            kem_fields(scheme, generator)
        } else {
            let message = file_generator.draw(MESSAGE_STEP_BYTES * (count + 1));
            signature_fields(scheme, generator, &message, hedged)
        };
        writeln!(text, "count = {count}\nseed = {}\n{fields}", hex::encode_upper(seed)).unwrap();
    }
    text
}

/// Returns the file `text` with one bit changed in byte `index` of its last `field`.
pub fn altered(text: &str, field: &str, index: usize) -> String {
    let label = format!("\n{field} = ");
    let value_start = text.rfind(&label).unwrap() + label.len();
    let (before, rest) = text.split_at(value_start + 2 * index);
    let (digits, after) = rest.split_at(2);
    let byte = u8::from_str_radix(digits, 16).unwrap();
    format!("{before}{:02X}{after}", byte ^ 1)
}
