//! Symmetric ciphers, which take their input a piece at a time.

use aes::cipher::block_padding::{Padding, Pkcs7};
use aes::cipher::consts::U16;
use aes::cipher::{
    Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, KeyInit, KeyIvInit, StreamCipher,
};
use aes::{Aes128, Aes192, Aes256};
use aes_kw::{AesKw, AesKwp};
use subtle::ConstantTimeEq;

use crate::aead::Aead;
use crate::{Error, Result};

pub(crate) const INVALID_IV: Error = Error::new("ERR_CRYPTO_INVALID_IV", "Invalid initialization vector");
pub(crate) const INVALID_KEY_LENGTH: Error = Error::new("ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
const UNKNOWN: Error = Error::new("ERR_CRYPTO_UNKNOWN_CIPHER", "Unknown cipher");
const PARTIAL_BLOCK: Error = Error::new("ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH", "wrong final block length");
const NOT_AUTHENTIC: Error = Error::new("", "Unsupported state or unable to authenticate data");
/// A piece is copied and transformed while it is in the nearest cache.
const PIECE: usize = 16 << 10;

/// Encrypts or decrypts in place.
pub(crate) type Transform = Box<dyn FnMut(&mut [u8])>;

enum Mode {
    /// With the size of a block. It is given only whole ones.
    Blocks(usize, Transform),
    Stream(Transform),
    Authenticated(Aead),
}

pub struct Cipher {
    mode: Mode,
    encrypts: bool,
    pub pads: bool,
    /// The input that makes no whole block, or that may be the padding.
    held: Vec<u8>,
}

fn with_iv<M: KeyIvInit>(key: &[u8], iv: &[u8]) -> Result<M> {
    M::new_from_slices(key, iv).map_err(|_| INVALID_IV)
}

fn stream<M: KeyIvInit + StreamCipher + 'static>(key: &[u8], iv: &[u8]) -> Result<Mode> {
    let mut stream = with_iv::<M>(key, iv)?;
    Ok(Mode::Stream(Box::new(move |text| stream.apply_keystream(text))))
}

fn block_mode<C>(mode: &str, key: &[u8], iv: &[u8], encrypts: bool) -> Result<Mode>
where
    C: BlockCipherEncrypt + BlockCipherDecrypt + KeyInit + 'static,
{
    let transform: Transform = match (mode, encrypts) {
        ("ecb", _) => {
            let cipher = C::new_from_slice(key).map_err(|_| INVALID_KEY_LENGTH)?;
            Box::new(move |text| match encrypts {
                true => cipher.encrypt_blocks(Array::slice_as_chunks_mut(text).0),
                false => cipher.decrypt_blocks(Array::slice_as_chunks_mut(text).0),
            })
        }
        ("cbc", true) => {
            let mut chain = with_iv::<cbc::Encryptor<C>>(key, iv)?;
            Box::new(move |text| chain.encrypt_blocks(Array::slice_as_chunks_mut(text).0))
        }
        ("cbc", false) => {
            let mut chain = with_iv::<cbc::Decryptor<C>>(key, iv)?;
            Box::new(move |text| chain.decrypt_blocks(Array::slice_as_chunks_mut(text).0))
        }
        _ => return Err(UNKNOWN),
    };
    Ok(Mode::Blocks(C::block_size(), transform))
}

trait Aes: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit + 'static {}
impl<C: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + KeyInit + 'static> Aes for C {}

fn aes_mode<C: Aes>(mode: &str, key: &[u8], iv: &[u8], encrypts: bool) -> Result<Mode> {
    match (mode, encrypts) {
        ("ctr", _) => stream::<ctr::Ctr128BE<C>>(key, iv),
        ("ofb", _) => stream::<ofb::Ofb<C>>(key, iv),
        ("gcm", _) => Ok(Mode::Authenticated(Aead::gcm::<C>(key, iv)?)),
        ("cfb", true) => {
            let mut chain = with_iv::<cfb_mode::BufEncryptor<C>>(key, iv)?;
            Ok(Mode::Stream(Box::new(move |text| chain.encrypt(text))))
        }
        ("cfb", false) => {
            let mut chain = with_iv::<cfb_mode::BufDecryptor<C>>(key, iv)?;
            Ok(Mode::Stream(Box::new(move |text| chain.decrypt(text))))
        }
        _ => block_mode::<C>(mode, key, iv, encrypts),
    }
}

/// Calls a function that is generic over AES, for the size of `key`.
macro_rules! for_key_size {
    ($key:ident, $function:ident($($argument:expr),*)) => {
        match $key.len() {
            16 => $function::<Aes128>($($argument),*),
            24 => $function::<Aes192>($($argument),*),
            32 => $function::<Aes256>($($argument),*),
            _ => Err(INVALID_KEY_LENGTH),
        }
    };
}

impl Cipher {
    pub fn new(family: &str, mode: &str, key: &[u8], iv: &[u8], encrypts: bool) -> Result<Cipher> {
        let mode = match family {
            "aes" => for_key_size!(key, aes_mode(mode, key, iv, encrypts))?,
            "des-ede3" => block_mode::<des::TdesEde3>(mode, key, iv, encrypts)?,
            "chacha20" => Mode::Authenticated(Aead::chacha20_poly1305(key, iv)?),
            _ => return Err(UNKNOWN),
        };
        Ok(Cipher { mode, encrypts, pads: true, held: Vec::new() })
    }

    /// Of the next `update`.
    pub fn output_length(&self, input_length: usize) -> usize {
        let Mode::Blocks(size, _) = self.mode else { return input_length };
        let may_end_in_padding = self.pads && !self.encrypts;
        (self.held.len() + input_length).saturating_sub(may_end_in_padding.into()) / size * size
    }

    /// `output` must have the [`Cipher::output_length`].
    pub fn update(&mut self, mut input: &[u8], output: &mut [u8]) -> Result<()> {
        for piece in output.chunks_mut(PIECE) {
            let (from_held, from_input) = piece.split_at_mut(self.held.len());
            from_held.copy_from_slice(&self.held);
            self.held.clear();
            from_input.copy_from_slice(input.split_off(..from_input.len()).expect("the output is no longer"));
            match &mut self.mode {
                Mode::Blocks(_, transform) | Mode::Stream(transform) => transform(piece),
                Mode::Authenticated(aead) => aead.transform(piece, self.encrypts)?,
            }
        }
        self.held.extend_from_slice(input);
        Ok(())
    }

    pub fn add_associated(&mut self, bytes: &[u8]) -> Result<()> {
        let Mode::Authenticated(aead) = &mut self.mode else { return Err(NOT_AUTHENTIC) };
        aead.add_associated(bytes)
    }

    /// Gives the last of the output. An authenticated cipher has none: it gives its tag, or checks the start of it against
    /// `expected_tag`.
    pub fn finish(&mut self, expected_tag: &[u8]) -> Result<Vec<u8>> {
        let mut last = std::mem::take(&mut self.held);
        match &mut self.mode {
            Mode::Stream(_) => {}
            Mode::Authenticated(aead) if self.encrypts => last = aead.tag().to_vec(),
            Mode::Authenticated(aead) => {
                let tag = aead.tag();
                let start = tag.get(..expected_tag.len()).filter(|start| !start.is_empty());
                start.filter(|start| start.ct_eq(expected_tag).into()).ok_or(NOT_AUTHENTIC)?;
            }
            Mode::Blocks(size, transform) => {
                if self.pads && self.encrypts {
                    let length = last.len();
                    last.resize(*size, 0);
                    Pkcs7::raw_pad(&mut last, length);
                }
                if last.len() != *size && (self.pads || !last.is_empty()) {
                    return Err(PARTIAL_BLOCK);
                }
                transform(&mut last);
                if self.pads && !self.encrypts {
                    last.truncate(Pkcs7::raw_unpad(&last).map_err(|_| Error::BAD_DECRYPT)?.len());
                }
            }
        }
        Ok(last)
    }
}

/// AES key wrapping: RFC 3394, or with padding RFC 5649.
pub fn wrap(key: &[u8], input: &[u8], pads: bool, encrypts: bool) -> Result<Vec<u8>> {
    fn run<C: Aes>(key: &[u8], input: &[u8], pads: bool, encrypts: bool) -> Result<Vec<u8>> {
        const FAILED: Error = Error::new("", "Trying to add data in unsupported state");
        let unpadded = || AesKw::<C>::new_from_slice(key).expect("the size chose the cipher");
        let padded = || AesKwp::<C>::new_from_slice(key).expect("the size chose the cipher");
        let least = if pads { 1 } else { 16 } + if encrypts { 0 } else { 8 };
        if input.len() < least {
            return Err(FAILED);
        }
        let mut output = vec![0; input.len() + 16];
        let result = match (pads, encrypts) {
            (false, true) => unpadded().wrap_key(input, &mut output),
            (false, false) => unpadded().unwrap_key(input, &mut output),
            (true, true) => padded().wrap_key(input, &mut output),
            (true, false) => padded().unwrap_key(input, &mut output),
        };
        result.map(<[u8]>::to_vec).map_err(|_| FAILED)
    }
    for_key_size!(key, run(key, input, pads, encrypts))
}
