//! The generator of NIST's test harness: CTR_DRBG with AES-256 (SP 800-90A, 10.2.1), without
//! derivation function, personalisation or reseeding.

use aes::Aes256;
use aes::cipher::{BlockCipherEncrypt, KeyInit};

/// The state of the generator.
pub struct Drbg {
    cipher: Aes256,
    counter: u128,
}

impl Drbg {
    /// Starts the generator, as `randombytes_init` does.
    pub fn new(entropy: &[u8; 48]) -> Self {
        let mut drbg = Self { cipher: Aes256::new(&[0; 32].into()), counter: 0 };
        drbg.update(entropy);
        drbg
    }

    /// Makes one call of `randombytes`. Each call ends in an update, so two draws of 32 bytes do
    /// not give the bytes of one draw of 64.
    pub fn draw(&mut self, len: usize) -> Vec<u8> {
        let mut bytes = vec![0; len];
        self.fill(&mut bytes);
        self.update(&[0; 48]);
        bytes
    }

    /// Fills `bytes` with the encryptions of the next counter values.
    fn fill(&mut self, bytes: &mut [u8]) {
        for chunk in bytes.chunks_mut(16) {
            self.counter = self.counter.wrapping_add(1);
            let mut block = self.counter.to_be_bytes().into();
            self.cipher.encrypt_block(&mut block);
            chunk.copy_from_slice(&block[..chunk.len()]);
        }
    }

    /// Runs CTR_DRBG_Update (10.2.1.2), which makes a new key and counter.
    fn update(&mut self, data: &[u8; 48]) {
        let mut stream = [0; 48];
        self.fill(&mut stream);
        let mixed = |index: usize| stream[index] ^ data[index];
        self.cipher = Aes256::new(&std::array::from_fn::<_, 32, _>(mixed).into());
        self.counter = u128::from_be_bytes(std::array::from_fn(|index| mixed(32 + index)));
    }
}
