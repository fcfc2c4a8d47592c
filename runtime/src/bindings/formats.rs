//! The formats of the network, as libraries read them: the heads of HTTP messages, URLs, and DNS messages.

use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, Ipv6Addr};

use httparse::Status;
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Name, Packet, PacketFlag, QTYPE, Question, RCODE};
use upshift_vm::{Args, JsResult, List, Member, Value, Vm};
use url::{Url, quirks};

use super::bytes::{buffer, latin1, view};
use super::{array, string, text};
use crate::pool::Data;

/// As in Node.
const MOST_HEADERS: usize = 2000;

pub static MEMBERS: &[Member] = &[
    Member::method("parseHead", 3, parse_head),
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
    Member::method("buildQuery", 3, build_query),
    Member::method("parseReply", 1, |vm, args| match Packet::parse(&view(vm, args.get(0))?) {
        Ok(packet) => reply(&packet).into_value(vm),
        Err(_) => Ok(Value::UNDEFINED),
    }),
];

/// `parseHead(bytes, start, kind)`, for a request (0), a response (1) or trailers (2). It gives `undefined` while more
/// must come, an error's code, or `[end, minor version, method or status, target or reason, name, value, ...]`.
fn parse_head(vm: &Vm, args: &Args<'_>) -> JsResult {
    let start = args.get(1).to_length(vm)? as usize;
    let whole = view(vm, args.get(0))?;
    let bytes = whole.get(start..).unwrap_or_default();
    let kind = args.get(2).as_int();
    let (mut room, mut trailers) = ([MaybeUninit::uninit(); MOST_HEADERS], Vec::new());
    let parsed = if kind == Some(0) {
        let mut request = httparse::Request::new(&mut []);
        let status = request.parse_with_uninit_headers(bytes, &mut room);
        status.map(|status| (status, request.version, Err(request.method), request.path, &*request.headers))
    } else if kind == Some(1) {
        let mut response = httparse::Response::new(&mut []);
        let status =
            httparse::ParserConfig::default().parse_response_with_uninit_headers(&mut response, bytes, &mut room);
        status.map(|status| (status, response.version, Ok(response.code), response.reason, &*response.headers))
    } else {
        trailers.resize(if bytes.starts_with(b"\r\n") { 0 } else { MOST_HEADERS }, httparse::EMPTY_HEADER);
        httparse::parse_headers(bytes, &mut trailers).map(|status| match status {
            Status::Complete((end, headers)) => (Status::Complete(end), None, Ok(None), None, headers),
            Status::Partial => (Status::Partial, None, Ok(None), None, &[][..]),
        })
    };
    let (end, minor, first, second, headers) = match parsed {
        Ok((Status::Complete(end), minor, first, second, headers)) => (end, minor, first, second, headers),
        Ok(_) => return Ok(Value::UNDEFINED),
        Err(httparse::Error::TooManyHeaders) => return string(vm, "HPE_HEADER_OVERFLOW"),
        Err(httparse::Error::Token) => return string(vm, "HPE_INVALID_METHOD"),
        Err(httparse::Error::Version | httparse::Error::Status) => return string(vm, "HPE_INVALID_CONSTANT"),
        Err(_) => return string(vm, "HPE_INVALID_HEADER_TOKEN"),
    };
    // A proxy in front may not take a bare line feed for the end of a line, and then sees other messages than we do.
    if memchr::memchr_iter(b'\n', &bytes[..end]).any(|at| at == 0 || bytes[at - 1] != b'\r') {
        return string(vm, "HPE_CR_EXPECTED");
    }
    let first = match first {
        Ok(status) => Value::int(status.unwrap_or_default().into()),
        Err(method) => vm.intern(method.unwrap_or_default()).into(),
    };
    let second = latin1(vm, second.unwrap_or_default().as_bytes())?;
    let mut head =
        List::<Value>::collect(vm, [(start + end).into(), Value::int(minor.unwrap_or(1).into()), first, second]);
    for header in headers {
        let (name, value) = (vm.intern(header.name), latin1(vm, header.value)?);
        head.push(vm, name.into());
        head.push(vm, value);
    }
    Ok(array(vm, &head))
}

/// In the order of `PARTS` in `internal/url.js`.
fn parts(vm: &Vm, url: &Url) -> JsResult {
    use quirks::*;
    let rest = [protocol, username, password, host, hostname, port, pathname, search, hash].map(|part| part(url));
    let parts = [href(url), &origin(url)].into_iter().chain(rest).map(|part| Data::Text(part.into())).collect();
    Data::List(parts).into_value(vm)
}

/// `updateUrl(href, part, value)`. A value that does not suit is ignored.
fn update_url(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (part, value) = (text(vm, args.get(1))?, text(vm, args.get(2))?);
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

/// `buildQuery(id, name, type)` gives `undefined` for a bad name.
fn build_query(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (name, kind) = (text(vm, args.get(1))?, QTYPE::try_from(args.get(2).to_uint32(vm)? as u16));
    let mut packet = Packet::new_query(args.get(0).to_uint32(vm)? as u16);
    packet.set_flags(PacketFlag::RECURSION_DESIRED);
    let query = Name::new(&name).and_then(|name| {
        packet.questions.push(Question::new(name, kind?, CLASS::IN.into(), false));
        packet.build_bytes_vec()
    });
    query.map_or(Ok(Value::UNDEFINED), |query| buffer(vm, &query))
}

/// `[id, isTruncated, error code or "", question, [type, ttl, fields...]...]`
fn reply(packet: &Packet<'_>) -> Data {
    fn word(text: impl ToString) -> Data {
        Data::Text(text.to_string().into())
    }
    fn number(number: impl Into<f64>) -> Data {
        Data::Number(number.into())
    }
    let problem = match packet.rcode() {
        RCODE::NoError => "",
        RCODE::NameError => "ENOTFOUND",
        RCODE::FormatError => "EFORMERR",
        RCODE::NotImplemented => "ENOTIMP",
        RCODE::Refused => "EREFUSED",
        _ => "ESERVFAIL",
    };
    let records = packet.answers.iter().map(|record| {
        let fields = match &record.rdata {
            RData::A(it) => vec![word(Ipv4Addr::from(it.address))],
            RData::AAAA(it) => vec![word(Ipv6Addr::from(it.address))],
            RData::CNAME(it) => vec![word(&it.0)],
            RData::NS(it) => vec![word(&it.0)],
            RData::PTR(it) => vec![word(&it.0)],
            RData::MX(it) => vec![word(&it.exchange), number(it.preference)],
            RData::SRV(it) => vec![word(&it.target), number(it.port), number(it.priority), number(it.weight)],
            RData::SOA(it) => {
                let times = [it.refresh, it.retry, it.expire].map(number);
                [word(&it.mname), word(&it.rname), number(it.serial)]
                    .into_iter()
                    .chain(times)
                    .chain([number(it.minimum)])
                    .collect()
            }
            RData::TXT(it) => it
                .iter_raw()
                .map(|(key, value)| Data::Text([key].into_iter().chain(value).collect::<Vec<_>>().join(&b'=')))
                .collect(),
            _ => Vec::new(),
        };
        Data::List(
            [number(u16::from(record.rdata.type_code())), number(record.ttl)].into_iter().chain(fields).collect(),
        )
    });
    let is_truncated = number(u8::from(packet.has_flags(PacketFlag::TRUNCATION)));
    let question = packet.questions.first().map_or(Data::Undefined, |question| word(&question.qname));
    Data::List([number(packet.id()), is_truncated, word(problem), question].into_iter().chain(records).collect())
}
