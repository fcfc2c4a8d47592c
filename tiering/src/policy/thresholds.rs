//! The file of `--thresholds`: for each tier, the stable bytes that single functions need, by [key](super::Facts::key).
//!
//! ```json
//! { "version": 1, "maglev": { "area@app.js:4:1#0c1f22ab": 2048 }, "turbofan": { "area@app.js:4:1#0c1f22ab": null } }
//! ```

use std::collections::BTreeMap;
use std::io;

use serde_json::{Value as Json, json};
use upshift_vm::{PerTier, Tier};

const VERSION: u64 = 1;

/// A threshold that no function reaches. The file has null for it.
pub const NEVER: u32 = u32::MAX;

#[derive(Default)]
pub struct Thresholds(pub PerTier<BTreeMap<String, u32>>);

impl Thresholds {
    pub fn load(path: &str) -> io::Result<Thresholds> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string());
        let thresholds = text.and_then(|text| Thresholds::parse(&text));
        thresholds.map_err(|problem| io::Error::other(format!("cannot read {path}: {problem}")))
    }

    fn parse(text: &str) -> Result<Thresholds, String> {
        let json: Json =
            serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        let Some(fields) = json.as_object().filter(|_| json["version"] == VERSION) else {
            return Err(format!("expected an object with \"version\": {VERSION}"));
        };
        let mut thresholds = Thresholds::default();
        for (name, functions) in fields.iter().filter(|(name, _)| *name != "version") {
            let tier = Tier::named(name).ok_or_else(|| format!("expected maglev or turbofan, not '{name}'"))?;
            for (key, value) in functions.as_object().ok_or_else(|| format!("expected an object for {name}"))? {
                let bytes = if value.is_null() { Some(NEVER) } else { value.as_u64().and_then(|n| n.try_into().ok()) };
                let bytes =
                    bytes.ok_or_else(|| format!("expected a number of bytes or null for {key}, not {value}"))?;
                thresholds.0.0[tier as usize].insert(key.clone(), bytes);
            }
        }
        Ok(thresholds)
    }

    pub fn to_json(&self) -> Json {
        let mut json = json!({ "version": VERSION });
        for tier in Tier::ALL {
            let functions = self.0[tier].iter().map(|(key, &bytes)| (key, (bytes != NEVER).then_some(bytes)));
            json[tier.name()] = functions.collect();
        }
        json
    }
}
