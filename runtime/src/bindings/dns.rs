//! Names: what the system says of them, and the messages of DNS.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use dns_lookup::{AddrInfoHints, LookupError, LookupErrorKind};
use simple_dns::rdata::RData;
use simple_dns::{CLASS, Name, Packet, PacketFlag, QTYPE, Question, RCODE, TYPE};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::bytes::{buffer, view};
use super::text;
use crate::pool::{Data, perform};

const LONGEST_LABEL: usize = 63;
const LONGEST_NAME: usize = 253;

pub static MEMBERS: &[Member] = &[
    Member::method("lookup", 4, lookup),
    Member::method("lookupService", 3, lookup_service),
    Member::method("buildQuery", 3, build_query),
    Member::method("parseReply", 1, |vm, args| match Packet::parse(&view(vm, args.get(0))?) {
        Ok(packet) if packet.has_flags(PacketFlag::RESPONSE) => reply(&packet).into_value(vm),
        _ => Ok(Value::UNDEFINED),
    }),
];

fn word(text: impl ToString) -> Data {
    Data::Text(text.to_string().into())
}

fn number(number: impl Into<f64>) -> Data {
    Data::Number(number.into())
}

fn failure(error: LookupError) -> Data {
    word(match error.kind() {
        LookupErrorKind::NoName | LookupErrorKind::NoData => "ENOTFOUND",
        LookupErrorKind::Again => "EAI_AGAIN",
        LookupErrorKind::Badflags => "EAI_BADFLAGS",
        LookupErrorKind::Family => "EAI_FAMILY",
        LookupErrorKind::Memory => "EAI_MEMORY",
        // The family has no address for the name.
        LookupErrorKind::IO => "ENOTFOUND",
        _ => "EAI_FAIL",
    })
}

/// `lookup(callback, name, family, flags)` gives a list of addresses, or an error's code.
fn lookup(vm: &Vm, args: &Args<'_>) -> JsResult {
    let name = text(vm, args.get(1))?;
    let address = match args.get(2).to_int32(vm)? {
        4 => libc::AF_INET,
        6 => libc::AF_INET6,
        _ => libc::AF_UNSPEC,
    };
    let hints = AddrInfoHints { flags: args.get(3).to_int32(vm)?, address, socktype: libc::SOCK_STREAM, protocol: 0 };
    perform(vm, args.get(0), ("getaddrinfo", Vec::new()), move || {
        let found = dns_lookup::getaddrinfo(Some(&name), None, Some(hints));
        Ok(found.map_or_else(failure, |found| Data::List(found.flatten().map(|it| word(it.sockaddr.ip())).collect())))
    })
}

/// `lookupService(callback, address, port)` gives `[host, service]`, or an error's code.
fn lookup_service(vm: &Vm, args: &Args<'_>) -> JsResult {
    let host = super::net::parse(&text(vm, args.get(1))?).ok_or_else(|| vm.type_error("Expected an IP address"))?;
    let address = SocketAddr::new(host, args.get(2).to_uint32(vm)? as u16);
    perform(vm, args.get(0), ("getnameinfo", Vec::new()), move || {
        let found = dns_lookup::getnameinfo(&address, libc::NI_NAMEREQD);
        Ok(found.map_or_else(failure, |(host, service)| Data::List(vec![word(host), word(service)])))
    })
}

/// `buildQuery(id, name, type)` gives `undefined` for a bad name. The empty name is the root.
fn build_query(vm: &Vm, args: &Args<'_>) -> JsResult {
    let name = text(vm, args.get(1))?;
    let kind = args.get(2).to_uint32(vm)? as u16;
    // DNS has names that are no host's, such as `*.example.com` and `0/25.2.0.192.in-addr.arpa`.
    let is_label = |label: &str| {
        (1..=LONGEST_LABEL).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_*/".contains(&byte))
    };
    if name.len() > LONGEST_NAME || !(name.is_empty() || name.split('.').all(is_label)) {
        return Ok(Value::UNDEFINED);
    }
    let kind = QTYPE::try_from(kind).unwrap_or(QTYPE::TYPE(TYPE::from(kind)));
    let mut packet = Packet::new_query(args.get(0).to_uint32(vm)? as u16);
    packet.set_flags(PacketFlag::RECURSION_DESIRED);
    packet.questions.push(Question::new(Name::new_unchecked(&name), kind, CLASS::IN.into(), false));
    packet.build_bytes_vec().map_or(Ok(Value::UNDEFINED), |query| buffer(vm, &query))
}

/// `[isTruncated, error code or "", [type, ttl, fields...]...]`
fn reply(packet: &Packet<'_>) -> Data {
    let problem = match packet.rcode() {
        RCODE::NoError => "",
        RCODE::NameError => "ENOTFOUND",
        RCODE::FormatError => "EFORMERR",
        RCODE::NotImplemented => "ENOTIMP",
        RCODE::Refused => "EREFUSED",
        _ => "ESERVFAIL",
    };
    let records = packet.answers.iter().filter(|record| record.class == CLASS::IN).filter_map(|record| {
        let head = [number(u16::from(record.rdata.type_code())), number(record.ttl)];
        Some(Data::List(head.into_iter().chain(fields(&record.rdata)?).collect()))
    });
    let is_truncated = number(u8::from(packet.has_flags(PacketFlag::TRUNCATION)));
    Data::List([is_truncated, word(problem)].into_iter().chain(records).collect())
}

/// In the order of `TYPES` in `internal/dns-resolver.js`. A record of a type that is not known here gives its bytes.
fn fields(data: &RData<'_>) -> Option<Vec<Data>> {
    Some(match data {
        RData::A(it) => vec![word(Ipv4Addr::from(it.address))],
        RData::AAAA(it) => vec![word(Ipv6Addr::from(it.address))],
        RData::CNAME(it) => vec![word(&it.0)],
        RData::NS(it) => vec![word(&it.0)],
        RData::PTR(it) => vec![word(&it.0)],
        RData::MX(it) => vec![word(&it.exchange), number(it.preference)],
        RData::SRV(it) => vec![word(&it.target), number(it.port), number(it.priority), number(it.weight)],
        RData::CAA(it) => vec![number(it.flag), word(&it.tag), Data::Text(it.value.to_vec())],
        RData::NAPTR(it) => {
            let texts = [word(&it.flags), word(&it.services), word(&it.regexp), word(&it.replacement)];
            texts.into_iter().chain([it.order, it.preference].map(number)).collect()
        }
        RData::SOA(it) => {
            let head = [word(&it.mname), word(&it.rname), number(it.serial)];
            let times = [it.refresh, it.retry, it.expire].map(number);
            head.into_iter().chain(times).chain([number(it.minimum)]).collect()
        }
        RData::TXT(it) => it
            .iter_raw()
            .map(|(key, value)| Data::Buffer([key].into_iter().chain(value).collect::<Vec<_>>().join(&b'=')))
            .collect(),
        RData::NULL(_, it) => vec![Data::Buffer(it.get_data().to_vec())],
        _ => return None,
    })
}
