//! Lays the `o200k_base` vocabulary out as a hash table that the binary reads in place.
//!
//! Tokenizer libraries build their tables at start-up, which takes longer than a whole diff.

use std::{env, fs, path::Path};

#[path = "src/tokens/layout.rs"]
mod layout;

/// Ranks from here up are special tokens, which ordinary text never produces.
const ORDINARY_TOKENS: u32 = 199_998;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let vocabulary = tiktoken_rs::o200k_base()?;
    let mut text = Vec::new();
    let mut starts = vec![0];
    let mut slots = vec![layout::EMPTY; layout::SLOTS];
    for rank in 0..ORDINARY_TOKENS {
        let token = vocabulary.decode_bytes(&[rank])?;
        let slot = layout::probe(&token).find(|&slot| slots[slot] == layout::EMPTY);
        slots[slot.ok_or("the token table is full")?] = rank;
        text.extend(token);
        starts.push(u32::try_from(text.len())?);
    }

    let out = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?;
    let out = Path::new(&out);
    let bytes = |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|w| w.to_le_bytes()).collect() };
    fs::write(out.join("o200k.text"), text)?;
    fs::write(out.join("o200k.starts"), bytes(&starts))?;
    fs::write(out.join("o200k.slots"), bytes(&slots))?;
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
