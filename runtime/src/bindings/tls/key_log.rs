//! The secrets of a handshake, as the lines of an `SSLKEYLOGFILE`. None is kept unless the program has asked for them.

use std::sync::{Mutex, MutexGuard};

use hex_simd::{AsciiCase, encode_to_string};

/// It is `None` while nobody asks.
#[derive(Debug, Default)]
pub struct KeyLog(Mutex<Option<Vec<String>>>);

impl KeyLog {
    fn lines(&self) -> MutexGuard<'_, Option<Vec<String>>> {
        self.0.lock().expect("no holder panics")
    }

    pub fn start(&self) {
        *self.lines() = Some(Vec::new());
    }

    pub fn stop(&self) -> Vec<String> {
        self.lines().take().unwrap_or_default()
    }
}

impl rustls::KeyLog for KeyLog {
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]) {
        if let Some(lines) = self.lines().as_mut() {
            let hex = |bytes| encode_to_string(bytes, AsciiCase::Lower);
            lines.push(format!("{label} {} {}\n", hex(client_random), hex(secret)));
        }
    }
}
