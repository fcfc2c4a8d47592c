//! A function's loops and the state of its feedback, for tiering policies.

use upshift_vm::ic::{CallTarget, SiteFlags};
use upshift_vm::{Sites, Survey};

use crate::Body;
use crate::bytecode::Instr;

impl Body {
    pub(crate) fn survey(&self) -> Survey {
        let loops = self.unit.code.iter().filter_map(|(_, instr, next)| match instr {
            Instr::JumpLoop { target } => Some(target.0..next.0),
            _ => None,
        });
        let mut sites =
            Sites { calls: self.call_sites.len(), properties: self.property_sites.len(), ..Sites::default() };
        for site in &self.call_sites {
            if site.count() == 0 {
                sites.unreached += 1;
            } else if site.target() == CallTarget::Many {
                sites.megamorphic += 1;
            }
        }
        for site in &self.property_sites {
            if !site.has_run() {
                sites.unreached += 1;
            } else if site.flags().contains(SiteFlags::MEGAMORPHIC) {
                sites.megamorphic += 1;
            } else if site.has_more_shapes_than(1) {
                sites.polymorphic += 1;
            }
        }
        Survey { loops: loops.collect(), sites }
    }
}
