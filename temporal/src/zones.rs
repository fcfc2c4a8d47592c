//! The rules of named time zones, which are those that `Date` uses: `jiff`'s.
//!
//! The library's own provider names zones, and must do no more. It takes a time on the wall for the wrong instant on the
//! days before many changes of the clocks, and gets stuck among the transitions of some zones. So wherever a zone's rules
//! count, call the library's function `…_with_provider`, with [`Zones`].

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::btree_map::{BTreeMap, Entry};

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};
use temporal_rs::provider::{
    COMPILED_TZ_PROVIDER, CandidateEpochNanoseconds, EpochNanosecondsAndOffset, GapEntryOffsets, TimeZoneId,
    TimeZoneProvider, TransitionDirection, UtcOffsetSeconds,
};
use temporal_rs::unix_time::EpochNanoseconds;
use timezone_provider::TimeZoneProviderError;
use timezone_provider::provider::IsoDateTime;

type Result<T> = std::result::Result<T, TimeZoneProviderError>;

/// In nanoseconds.
const SECOND: i128 = 1_000_000_000;
/// In seconds: the 400 years after which the calendar repeats.
const CYCLE: i128 = 146_097 * 86_400;

pub struct Zones;

fn with_rules<T>(id: TimeZoneId, read: impl FnOnce(&TimeZone) -> T) -> Result<T> {
    thread_local! {
        /// At most one entry for each name in the database.
        static RULES: RefCell<BTreeMap<TimeZoneId, TimeZone>> = RefCell::default();
    }
    RULES.with_borrow_mut(|rules| match rules.entry(id) {
        Entry::Occupied(known) => Ok(read(known.get())),
        Entry::Vacant(place) => {
            let zone = TimeZoneDatabase::bundled().get(&Zones.identifier(id)?);
            Ok(read(place.insert(zone.map_err(|_| TimeZoneProviderError::Range("Unknown time zone"))?)))
        }
    })
}

/// A second with the same rules, among the years that `jiff` covers. No zone changes before 1570, and from 2370 on each
/// repeats with the calendar.
fn stand_in(second: i128) -> Timestamp {
    let near = if second < 2 * CYCLE { second.max(-CYCLE) } else { 2 * CYCLE + second % CYCLE };
    Timestamp::from_second(near as i64).expect("it is within 1,200 years of 1970")
}

/// The nearest change of the offset, not counting one at `time`.
fn transition(zone: &TimeZone, time: i128, direction: TransitionDirection) -> Option<EpochNanoseconds> {
    let second = match direction {
        TransitionDirection::Next => time.div_euclid(SECOND),
        TransitionDirection::Previous => -(-time).div_euclid(SECOND),
    };
    let start = stand_in(second);
    // The database also lists changes of the name alone.
    let is_change = |at: &i128| zone.to_offset(stand_in(*at)) != zone.to_offset(stand_in(at - 1));
    let second_of = |at: Timestamp| i128::from(at.as_second());
    let found = match direction {
        TransitionDirection::Next => zone.following(start).map(|it| second_of(it.timestamp())).find(is_change),
        TransitionDirection::Previous => zone.preceding(start).map(|it| second_of(it.timestamp())).find(is_change),
    }?;
    let repeats = found > CYCLE;
    Some(EpochNanoseconds(SECOND * if repeats { found + second - second_of(start) } else { found }))
}

fn seconds(offset: Offset) -> UtcOffsetSeconds {
    UtcOffsetSeconds(offset.seconds().into())
}

/// The instants at which the clocks show `wall`, which is in nanoseconds since 1970 as if in UTC.
fn candidates(zone: &TimeZone, wall: i128) -> Option<CandidateEpochNanoseconds> {
    let at = |offset: Offset| EpochNanosecondsAndOffset {
        ns: EpochNanoseconds(wall - SECOND * i128::from(offset.seconds())),
        offset: seconds(offset),
    };
    let civil = TimeZone::UTC.to_datetime(stand_in(wall.div_euclid(SECOND)));
    Some(match zone.to_ambiguous_timestamp(civil).offset() {
        AmbiguousOffset::Unambiguous { offset } => CandidateEpochNanoseconds::One(at(offset)),
        AmbiguousOffset::Fold { before, after } => CandidateEpochNanoseconds::Two([at(before), at(after)]),
        AmbiguousOffset::Gap { before, after } => CandidateEpochNanoseconds::Zero(GapEntryOffsets {
            offset_before: seconds(before),
            offset_after: seconds(after),
            transition_epoch: transition(zone, at(after).ns.0, TransitionDirection::Next)?,
        }),
    })
}

impl TimeZoneProvider for Zones {
    fn get(&self, name: &[u8]) -> Result<TimeZoneId> {
        COMPILED_TZ_PROVIDER.get(name)
    }

    fn identifier(&self, id: TimeZoneId) -> Result<Cow<'_, str>> {
        COMPILED_TZ_PROVIDER.identifier(id)
    }

    fn canonicalized(&self, id: TimeZoneId) -> Result<TimeZoneId> {
        COMPILED_TZ_PROVIDER.canonicalized(id)
    }

    fn candidate_nanoseconds_for_local_epoch_nanoseconds(
        &self,
        id: TimeZoneId,
        wall: IsoDateTime,
    ) -> Result<CandidateEpochNanoseconds> {
        with_rules(id, |zone| candidates(zone, wall.as_nanoseconds().0))?
            .ok_or(TimeZoneProviderError::Assert("The clocks skip a time without a transition"))
    }

    fn transition_nanoseconds_for_utc_epoch_nanoseconds(&self, id: TimeZoneId, time: i128) -> Result<UtcOffsetSeconds> {
        with_rules(id, |zone| seconds(zone.to_offset(stand_in(time.div_euclid(SECOND)))))
    }

    fn get_time_zone_transition(
        &self,
        id: TimeZoneId,
        time: i128,
        direction: TransitionDirection,
    ) -> Result<Option<EpochNanoseconds>> {
        with_rules(id, |zone| transition(zone, time, direction))
    }
}
