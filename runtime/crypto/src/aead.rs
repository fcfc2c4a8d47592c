//! GCM (NIST SP 800-38D) and ChaCha20-Poly1305 (RFC 8439), a piece at a time.
//!
//! The libraries offer both only for a whole message, while a program gets each piece's result at once. So their parts are
//! joined here. Both ciphers add a key stream to the text, and hash the associated data, the ciphertext and their lengths
//! with a universal hash, each padded to whole blocks.

use aes::cipher::consts::U16;
use aes::cipher::{Array, BlockCipherEncrypt, InnerIvInit, KeyInit, KeyIvInit, StreamCipher, StreamCipherCoreWrapper};
use ghash::GHash;
use ghash::universal_hash::UniversalHash;
use poly1305::Poly1305;

use crate::cipher::{INVALID_IV, INVALID_KEY_LENGTH, Transform};
use crate::{Error, Result};

const BLOCK: usize = 16;
/// Before GCM's counter comes round.
const MOST_TEXT: u64 = (1 << 36) - 48;

enum Authenticator {
    /// With the block that hides its result.
    Galois(Box<GHash>, [u8; BLOCK]),
    Poly(Box<Poly1305>),
}

impl Authenticator {
    fn add_padded(&mut self, bytes: &[u8]) {
        match self {
            Authenticator::Galois(hash, _) => hash.update_padded(bytes),
            Authenticator::Poly(hash) => hash.update_padded(bytes),
        }
    }
}

pub struct Aead {
    add_key_stream: Transform,
    authenticator: Authenticator,
    /// Less than a block, which has not been hashed yet.
    partial: Vec<u8>,
    associated_length: u64,
    text_length: Option<u64>,
}

fn bit_lengths(first: u64, second: u64) -> [u8; BLOCK] {
    ((u128::from(first * 8) << 64) | u128::from(second * 8)).to_be_bytes()
}

impl Aead {
    fn new(mut stream: impl StreamCipher + 'static, authenticator: Authenticator) -> Aead {
        let add_key_stream = Box::new(move |text: &mut [u8]| stream.apply_keystream(text));
        Aead { add_key_stream, authenticator, partial: Vec::new(), associated_length: 0, text_length: None }
    }

    pub fn gcm<C: BlockCipherEncrypt<BlockSize = U16> + KeyInit + 'static>(key: &[u8], iv: &[u8]) -> Result<Aead> {
        let cipher = C::new_from_slice(key).map_err(|_| INVALID_KEY_LENGTH)?;
        let mut hash_key = Array::default();
        cipher.encrypt_block(&mut hash_key);
        let hash = Box::new(GHash::new(&hash_key));
        let mut counter = Array::<u8, U16>::default();
        match iv.len() {
            0 => return Err(INVALID_IV),
            12 => {
                counter[..12].copy_from_slice(iv);
                counter[15] = 1;
            }
            length => {
                let mut hash = hash.clone();
                hash.update_padded(iv);
                hash.update_padded(&bit_lengths(0, length as u64));
                counter = hash.finalize();
            }
        }
        let core = ctr::CtrCore::<C, ctr::flavors::Ctr32BE>::inner_iv_init(cipher, &counter);
        let mut stream = StreamCipherCoreWrapper::from_core(core);
        let mut mask = [0; BLOCK];
        stream.apply_keystream(&mut mask);
        Ok(Aead::new(stream, Authenticator::Galois(hash, mask)))
    }

    pub fn chacha20_poly1305(key: &[u8], iv: &[u8]) -> Result<Aead> {
        let mut stream = chacha20::ChaCha20::new_from_slices(key, iv).map_err(|_| INVALID_IV)?;
        let mut first_block = [0; 64];
        stream.apply_keystream(&mut first_block);
        let hash = Poly1305::new_from_slice(&first_block[..32]).expect("the size is right");
        Ok(Aead::new(stream, Authenticator::Poly(Box::new(hash))))
    }

    fn hash(&mut self, mut bytes: &[u8]) {
        if !self.partial.is_empty() {
            let (head, rest) = bytes.split_at(bytes.len().min(BLOCK - self.partial.len()));
            self.partial.extend_from_slice(head);
            bytes = rest;
            if self.partial.len() == BLOCK {
                self.hash_partial();
            }
        }
        let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % BLOCK);
        self.authenticator.add_padded(whole);
        self.partial.extend_from_slice(rest);
    }

    fn hash_partial(&mut self) {
        self.authenticator.add_padded(&self.partial);
        self.partial.clear();
    }

    pub fn add_associated(&mut self, bytes: &[u8]) -> Result<()> {
        if self.text_length.is_some() {
            return Err(Error::new("ERR_CRYPTO_INVALID_STATE", "Invalid state for operation setAAD"));
        }
        self.associated_length += bytes.len() as u64;
        self.hash(bytes);
        Ok(())
    }

    pub fn transform(&mut self, text: &mut [u8], encrypts: bool) -> Result<()> {
        let length = self.text_length.unwrap_or(0) + text.len() as u64;
        if length > MOST_TEXT {
            return Err(Error::new("ERR_CRYPTO_INVALID_MESSAGELEN", "Invalid message length"));
        }
        if self.text_length.replace(length).is_none() {
            self.hash_partial();
        }
        if !encrypts {
            self.hash(text);
        }
        (self.add_key_stream)(text);
        if encrypts {
            self.hash(text);
        }
        Ok(())
    }

    pub fn tag(&mut self) -> [u8; BLOCK] {
        self.hash_partial();
        let text_length = self.text_length.unwrap_or(0);
        match &mut self.authenticator {
            Authenticator::Galois(hash, mask) => {
                hash.update_padded(&bit_lengths(self.associated_length, text_length));
                let sum = hash.clone().finalize();
                std::array::from_fn(|index| sum[index] ^ mask[index])
            }
            Authenticator::Poly(hash) => {
                hash.update_padded(&[self.associated_length.to_le_bytes(), text_length.to_le_bytes()].concat());
                hash.clone().finalize().into()
            }
        }
    }
}
