//! URLs. The `url` crate is the authority. Most URLs are already as it would write them, and are only scanned.

mod file_path;

use std::net::Ipv4Addr;

use idna::punycode;
use upshift_vm::events::{Cost, Size};
use upshift_vm::{Args, JsResult, JsString, Member, Text, Value, Vm};
use url::{Position, Url, quirks};

use super::text::units;
use super::{array, string, text};

pub static MEMBERS: &[Member] = &[
    Member::method("parse", 2, parse).costs(Cost::steps(300).per(Size::Arguments, 8.0)),
    Member::method("update", 3, update).costs(Cost::steps(300).per(Size::Arguments, 8.0)),
    Member::method("originOf", 1, |vm, args| string(vm, &quirks::origin(&reparse(vm, args.get(0))?))),
    Member::method("domainToAscii", 1, |vm, args| string(vm, &quirks::domain_to_ascii(&text(vm, args.get(0))?))),
    Member::method("domainToUnicode", 1, |vm, args| string(vm, &quirks::domain_to_unicode(&text(vm, args.get(0))?))),
    // These two give `undefined` for what they cannot convert.
    Member::method("toPunycode", 1, |vm, args| {
        punycode::encode_str(&text(vm, args.get(0))?).map_or(Ok(Value::UNDEFINED), |encoded| string(vm, &encoded))
    }),
    Member::method("fromPunycode", 1, |vm, args| {
        punycode::decode_to_string(&text(vm, args.get(0))?).map_or(Ok(Value::UNDEFINED), |decoded| string(vm, &decoded))
    }),
];

/// Offsets in a URL's text, which is ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bounds {
    /// After the colon.
    scheme_end: usize,
    host_start: usize,
    host_end: usize,
    port_end: usize,
    path_start: usize,
    path_end: usize,
    query_end: usize,
}

const IN_HOST: u8 = 1;
const IN_SEGMENT: u8 = 2;
const IN_QUERY: u8 = 4;

/// For each byte, where it stands for itself. It is harmless to leave some out.
static PLACES: [u8; 256] = {
    let mut places = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        places[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.' => IN_HOST | IN_SEGMENT | IN_QUERY,
            b'A'..=b'Z' | b'_' | b'~' | b'!' | b'$'..=b'&' | b'('..=b',' | b':' | b';' | b'=' | b'@' => {
                IN_SEGMENT | IN_QUERY
            }
            b'/' | b'?' | b'[' | b']' => IN_QUERY,
            _ => 0,
        };
        byte += 1u8;
    }
    places
};

fn skip(href: &[u8], start: usize, place: u8) -> usize {
    start + href[start..].iter().take_while(|&&byte| PLACES[usize::from(byte)] & place != 0).count()
}

fn is_plain_host(host: &[u8]) -> bool {
    match host.rsplit(|&byte| byte == b'.').next() {
        Some([b'0'..=b'9', ..]) => str::from_utf8(host).is_ok_and(|host| host.parse::<Ipv4Addr>().is_ok()),
        Some([_, ..]) => !host.windows(4).any(|part| part == b"xn--"),
        _ => false,
    }
}

impl Bounds {
    fn of(url: &Url) -> Bounds {
        let at = |position| url[..position].len();
        Bounds {
            scheme_end: at(Position::AfterScheme) + 1,
            host_start: at(Position::BeforeHost),
            host_end: at(Position::AfterHost),
            port_end: at(Position::AfterPort),
            path_start: at(Position::BeforePath),
            path_end: at(Position::AfterPath),
            query_end: at(Position::AfterQuery),
        }
    }

    /// Of an HTTP URL that parsing would leave as it is, or to which it would only add the slash of an empty path.
    fn scan(href: &[u8]) -> Option<Bounds> {
        let (scheme, default_port) = if href.starts_with(b"https:") { ("https://", "443") } else { ("http://", "80") };
        let host_start = href.starts_with(scheme.as_bytes()).then_some(scheme.len())?;
        let host_end = skip(href, host_start, IN_HOST);
        let mut at = is_plain_host(&href[host_start..host_end]).then_some(host_end)?;
        if href.get(at) == Some(&b':') {
            at = skip(href, at + 1, IN_HOST);
            let port = str::from_utf8(&href[host_end + 1..at]).ok()?;
            port.parse::<u16>().ok().filter(|_| !port.starts_with('0') && port != default_port)?;
        }
        let path_start = at;
        while href.get(at) == Some(&b'/') {
            let start = at + 1;
            at = skip(href, start, IN_SEGMENT);
            if matches!(&href[start..at], b"." | b".." | [b'%', b'2', b'e' | b'E', ..] | [b'.', b'%', ..]) {
                return None;
            }
        }
        let path_end = at;
        let query_end = if href.get(at) == Some(&b'?') { skip(href, at + 1, IN_QUERY) } else { at };
        let end = if href.get(query_end) == Some(&b'#') { skip(href, query_end + 1, IN_QUERY) } else { query_end };
        let scheme_end = host_start - "//".len();
        let bounds = Bounds { scheme_end, host_start, host_end, port_end: path_start, path_start, path_end, query_end };
        (end == href.len()).then_some(bounds)
    }

    fn has_path(self) -> bool {
        self.path_start < self.path_end
    }

    /// As `internal/url.js` reads them.
    fn with_text(self, vm: &Vm, href: Value) -> Value {
        let Bounds { scheme_end, host_start, host_end, port_end, path_start, path_end, query_end } = self;
        let offsets = [scheme_end, host_start, host_end, port_end, path_start, path_end, query_end].map(Value::from);
        array(vm, &std::array::from_fn::<_, 8, _>(|index| if index == 0 { href } else { offsets[index - 1] }))
    }
}

/// `stand_in` is asked only about a `file:` URL: see [`file_path`].
fn parsed(vm: &Vm, url: &Url, stand_in: impl FnOnce() -> Option<Url>) -> JsResult {
    let mut bounds = Bounds::of(url);
    let Some(other) = (url.scheme() == "file").then(stand_in).flatten().filter(|other| other.path().starts_with("//"))
    else {
        return Ok(bounds.with_text(vm, string(vm, url.as_str())?));
    };
    let href = [&url[..Position::BeforePath], other.path(), &url[Position::AfterPath..]].concat();
    let query_length = bounds.query_end - bounds.path_end;
    bounds.path_end = bounds.path_start + other.path().len();
    bounds.query_end = bounds.path_end + query_length;
    Ok(bounds.with_text(vm, string(vm, &href)?))
}

/// The URL that the pieces make, if that needs no parsing.
fn scanned(vm: &Vm, pieces: [&[u8]; 4]) -> Option<Value> {
    let href = JsString::join(vm, &pieces.map(Text::Latin1)).map_err(|throw| vm.catch(throw)).ok()?;
    let bounds = Bounds::scan(narrow(href.text(vm))?).filter(|bounds| bounds.has_path())?;
    Some(bounds.with_text(vm, href.into()))
}

fn narrow(text: Text<'_>) -> Option<&[u8]> {
    if let Text::Latin1(bytes) = text { Some(bytes) } else { None }
}

fn scan_with_base(vm: &Vm, given: Value, base: Value) -> Option<Value> {
    let input = narrow(given.as_string()?.text(vm))?;
    let base = match base.as_string() {
        Some(base) => Some(narrow(base.text(vm)).and_then(|base| Some((base, Bounds::scan(base)?)))?),
        None => None,
    };
    match Bounds::scan(input) {
        Some(bounds) if bounds.has_path() => return Some(bounds.with_text(vm, given)),
        Some(Bounds { path_start, .. }) => return scanned(vm, [&input[..path_start], b"/", &input[path_start..], b""]),
        None => {}
    }
    let (base, Bounds { path_start, path_end, .. }) = base?;
    let mut folder = &base[path_start..path_end];
    let mut rest = input;
    match input {
        [b'/', b'/', ..] | [] | [b'?' | b'#', ..] => return None,
        [b'/', ..] => return scanned(vm, [&base[..path_start], input, b"", b""]),
        // It may have a scheme.
        _ if input[..skip(input, 0, IN_SEGMENT)].contains(&b':') => return None,
        _ => {}
    }
    let parent = |path: &[u8]| memchr::memrchr(b'/', path).unwrap_or(0);
    folder = &folder[..parent(folder)];
    rest = rest.strip_prefix(b"./").unwrap_or(rest);
    while let Some(after) = rest.strip_prefix(b"../") {
        folder = &folder[..parent(folder)];
        rest = after;
    }
    scanned(vm, [&base[..path_start], folder, b"/", rest])
}

/// `parse(input, base)` gives `undefined` for what is no URL.
fn parse(vm: &Vm, args: &Args<'_>) -> JsResult {
    if let Some(url) = scan_with_base(vm, args.get(0), args.get(1)) {
        return Ok(url);
    }
    let base_text = args.get(1).defined().map(|base| text(vm, base)).transpose()?;
    let Ok(base) = base_text.as_deref().map(Url::parse).transpose() else { return Ok(Value::UNDEFINED) };
    let input = text(vm, args.get(0))?;
    let Ok(url) = Url::options().base_url(base.as_ref()).parse(&input) else { return Ok(Value::UNDEFINED) };
    parsed(vm, &url, || {
        let file_base = base_text.filter(|_| base.is_some_and(|base| base.scheme() == "file"));
        file_path::stand_in(&input, file_base.as_deref())
    })
}

fn reparse(vm: &Vm, href: Value) -> JsResult<Url> {
    Url::parse(&text(vm, href)?).map_err(|error| vm.type_error(error))
}

fn splice(vm: &Vm, href: &[u8], part: &str, value: &[u8]) -> Option<Value> {
    let bounds = Bounds::scan(href)?;
    let (range, mark, later_marks): (_, &[u8], &[u8]) = match part {
        "pathname" if !value.is_empty() => (bounds.path_start..bounds.path_end, b"/", b"?#"),
        "search" => (bounds.path_end..bounds.query_end, b"?", b"#"),
        "hash" => (bounds.query_end..href.len(), b"#", b""),
        _ => return None,
    };
    if later_marks.iter().any(|mark| value.contains(mark)) {
        return None;
    }
    let mark = if value.is_empty() || value.starts_with(mark) { b"" } else { mark };
    scanned(vm, [&href[..range.start], mark, value, &href[range.end..]])
}

/// `update(href, part, value)`. A value that does not suit is ignored.
fn update(vm: &Vm, args: &Args<'_>) -> JsResult {
    let part = text(vm, args.get(1))?;
    let texts = narrow(units(vm, args.get(0))?).zip(narrow(units(vm, args.get(2))?));
    if let Some(url) = texts.and_then(|(href, value)| splice(vm, href, &part, value)) {
        return Ok(url);
    }
    let value = text(vm, args.get(2))?;
    let mut url = reparse(vm, args.get(0))?;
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
    let href = text(vm, args.get(0))?;
    parsed(vm, &url, || {
        let mut other = file_path::stand_in(&href, None).filter(|_| href.starts_with("file:"))?;
        if part == "pathname" {
            quirks::set_pathname(&mut other, &value);
        }
        Some(other)
    })
}
