//! URLs, as the `url` crate reads them.

use upshift_vm::{Args, JsResult, Member, Value, Vm};
use url::{Url, quirks};

use super::{string, text};
use crate::pool::Data;

pub static MEMBERS: &[Member] = &[
    Member::method("parseUrl", 2, |vm, args| {
        let base = args.get(1).defined().map(|base| text(vm, base)).transpose()?;
        let Ok(base) = base.as_deref().map(Url::parse).transpose() else { return Ok(Value::UNDEFINED) };
        Url::options()
            .base_url(base.as_ref())
            .parse(&text(vm, args.get(0))?)
            .map_or(Ok(Value::UNDEFINED), |url| parts(vm, &url))
    }),
    Member::method("updateUrl", 3, update_url),
    Member::method("domainToAscii", 1, |vm, args| string(vm, &quirks::domain_to_ascii(&text(vm, args.get(0))?))),
    Member::method("domainToUnicode", 1, |vm, args| string(vm, &quirks::domain_to_unicode(&text(vm, args.get(0))?))),
];

/// In the order of `PARTS` in `internal/url.js`.
fn parts(vm: &Vm, url: &Url) -> JsResult {
    use quirks::*;
    let rest = [protocol, username, password, host, hostname, port, pathname, search, hash].map(|part| part(url));
    let parts = [href(url), &origin(url)].into_iter().chain(rest).map(|part| Data::Text(part.into())).collect();
    Data::List(parts).into_value(vm)
}

/// `updateUrl(href, part, value)`. A value that does not suit is ignored.
fn update_url(vm: &Vm, args: &Args<'_>) -> JsResult {
    let part = text(vm, args.get(1))?;
    let value = text(vm, args.get(2))?;
    let mut url = Url::parse(&text(vm, args.get(0))?).map_err(|error| vm.type_error(error))?;
    match part.as_str() {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        _ => quirks::set_hash(&mut url, &value),
    }
    parts(vm, &url)
}
