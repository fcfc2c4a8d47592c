//! A Date's getters, as loads of what the date has cached.

use upshift_vm::{Date, Kind, Leaf};

use crate::build::Builder;
use crate::helpers::Helper;
use crate::ir::{Access, Class, Compare, NodeId, Op, Width};

impl Builder<'_> {
    pub fn date_time(&mut self, date: NodeId) -> NodeId {
        self.require_kind(date, Kind::Date);
        self.emit(Op::Load(Access::new(Date::TIME_OFFSET, Width::F64, Class::ENGINE)), &[date])
    }

    /// `work_out` declines for an invalid date. It fills the cache without a write that the graph knows of, which is safe
    /// since a part is loaded only under a version that was already current.
    pub fn date_part(&mut self, date: NodeId, part: u8, work_out: &'static Leaf) -> NodeId {
        let int_at = |offset| Access::new(offset, Width::I32, Class::ENGINE);
        self.require_kind(date, Kind::Date);
        self.assume(self.vm.zone_version.watch());
        let current = self.int(self.vm.zone_version.get() as i32);
        let version = self.load_int(int_at(Date::ZONE_VERSION_OFFSET), date);
        let is_current = self.emit(Op::IntCompare(Compare::Equal), &[version, current]);
        let cached = |b: &mut Self| b.load_int(int_at(Date::LOCAL_OFFSET + 4 * usize::from(part)), date);
        self.choose(is_current, cached, |b| {
            let leaf = b.address(work_out);
            b.mark_cold();
            b.require_result(|b| b.helper(Helper::WorkOutDatePart, &[leaf, date]))
        })
    }
}
