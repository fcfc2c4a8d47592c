//! Machine code as text.

use capstone::prelude::*;

/// One line for each instruction of the host's code at `address`. What does not decode is shown as data.
pub fn disassemble(bytes: &[u8], address: usize) -> String {
    let lines = instructions(bytes, address).into_iter();
    lines.map(|(offset, text)| format!("{:#x} {offset:5x}  {text}\n", address + offset as usize)).collect()
}

/// Each instruction's offset and text.
pub fn instructions(bytes: &[u8], address: usize) -> Vec<(u32, String)> {
    decode(bytes, address).unwrap_or_else(|error| vec![(0, format!("cannot disassemble: {error}"))])
}

fn decode(bytes: &[u8], address: usize) -> CsResult<Vec<(u32, String)>> {
    let mut capstone = if cfg!(target_arch = "aarch64") {
        Capstone::new().arm64().mode(arch::arm64::ArchMode::Arm).build()?
    } else {
        Capstone::new().x86().mode(arch::x86::ArchMode::Mode64).build()?
    };
    capstone.set_skipdata(true)?;
    let instructions = capstone.disasm_all(bytes, address as u64)?;
    let lines = instructions.iter().map(|instruction| {
        let name = instruction.mnemonic().unwrap_or("?");
        let operands = instruction.op_str().unwrap_or("");
        ((instruction.address() - address as u64) as u32, format!("{name:<7} {operands}").trim_end().to_owned())
    });
    Ok(lines.collect())
}
