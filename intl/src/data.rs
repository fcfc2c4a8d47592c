//! CLDR's data, as ICU4X compiles it in.
//!
//! ICU4X's formatters lack many options of ECMA-402, and most give no parts, so several services read its patterns.

use icu_locale::fallback::LocaleFallbackConfig;
use icu_locale::{LanguageIdentifier, LocaleFallbacker};
use icu_provider::prelude::*;
use std::fmt::Display;
use upshift_vm::{JsResult, Vm};

/// The data of a locale or of its nearest parent. `attributes` picks among several, such as `long-meter`.
pub fn load<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &LanguageIdentifier,
    attributes: &str,
) -> Option<&'static <M::DataStruct as yoke::Yokeable<'static>>::Output> {
    respond(provider, locale, attributes)?.payload.get_static()
}

/// Like [`load`], for data that is not kept in the form in which it is read.
pub fn respond<M: DataMarker>(
    provider: &impl DataProvider<M>,
    locale: &LanguageIdentifier,
    attributes: &str,
) -> Option<DataResponse<M>> {
    let locale = M::make_locale(locale.into());
    let attributes = DataMarkerAttributes::try_from_str(attributes).ok()?;
    let id = DataIdentifierBorrowed::for_marker_attributes_and_locale(attributes, &locale);
    provider.load(DataRequest { id, ..Default::default() }).ok()
}

/// A locale and its parents, up to the root.
pub fn lineage(locale: &LanguageIdentifier) -> impl Iterator<Item = DataLocale> {
    let mut chain = LocaleFallbacker::new().for_config(LocaleFallbackConfig::default()).fallback_for(locale.into());
    std::iter::successors(Some(*chain.get()), move |last| (!last.is_unknown()).then(|| *chain.step().get()))
}

/// Turns the lack of data into an exception.
pub trait Required<T> {
    fn required(self, vm: &Vm, what: impl Display) -> JsResult<T>;
}

impl<T> Required<T> for Option<T> {
    fn required(self, vm: &Vm, what: impl Display) -> JsResult<T> {
        self.ok_or_else(|| vm.range_error(format_args!("Not implemented: ICU4X has no data for {what}")))
    }
}

impl<T, E> Required<T> for Result<T, E> {
    fn required(self, vm: &Vm, what: impl Display) -> JsResult<T> {
        self.ok().required(vm, what)
    }
}
