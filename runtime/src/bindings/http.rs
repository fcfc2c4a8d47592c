//! The head of an HTTP/1 message. `httparse` reads it, and [`Framing`] says where its body ends.
//!
//! A proxy in front may read the same bytes. Wherever it could find other messages in them than we do, they are refused,
//! with the code that Node's parser gives.

use std::mem::MaybeUninit;

use httparse::{Header, Status};
use upshift_vm::{Args, JsResult, List, Member, Value, Vm};

use super::array;
use super::bytes::view;
use crate::codec::Encoding;

pub static MEMBERS: &[Member] = &[Member::method("parseHead", 4, parse_head)];

/// Node's default limit.
const HEADERS_ON_STACK: usize = 1000;
const SHORTEST_HEADER: usize = "a:\r\n".len();
const REASON_START: usize = "HTTP/1.1 200 ".len();
const LONGEST_BODY: u64 = (1 << 53) - 1;

type Code = &'static str;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Request,
    Response,
    Trailers,
}

#[derive(Default)]
struct Head<'a> {
    size: usize,
    minor: u8,
    method: Option<&'a str>,
    status: u16,
    /// The target or the reason.
    text: &'a [u8],
    headers: &'a [Header<'a>],
}

bitflags::bitflags! {
    /// `internal/http/parser.js` has the same bits.
    #[derive(Clone, Copy, Default)]
    struct Marks: u8 {
        const CLOSE = 1;
        const KEEP_ALIVE = 2;
        const CONNECTION_UPGRADE = 4;
        const HAS_UPGRADE = 8;
        const HAS_CODING = 16;
        /// The last coding is `chunked`.
        const CHUNKED = 32;
        const HAS_HOST = 64;
        const HAS_EXPECT = 128;
    }
}

#[derive(Default)]
struct Framing {
    length: Option<u64>,
    marks: Marks,
}

/// `parseHead(bytes, start, kind, mostHeaders)`, for a request (0), a response (1) or trailers (2). It gives `undefined`
/// while more must come, an error's code, or
/// `[end, minor version, method or status, target or reason, length?, marks, [name, value, ...]]`.
fn parse_head(vm: &Vm, args: &Args<'_>) -> JsResult {
    let start = args.get(1).to_length(vm)? as usize;
    let most_headers = args.get(3).to_length(vm)? as usize;
    let kind = match args.get(2).as_int() {
        Some(0) => Kind::Request,
        Some(1) => Kind::Response,
        _ => Kind::Trailers,
    };
    let whole = view(vm, args.get(0))?;
    let bytes = whole.get(start..).unwrap_or_default();
    let most_headers = most_headers.min(bytes.len() / SHORTEST_HEADER + 1);
    let mut on_stack = [MaybeUninit::uninit(); HEADERS_ON_STACK];
    let mut on_heap = Vec::new();
    let room = on_stack.get_mut(..most_headers).unwrap_or_else(|| {
        on_heap.resize(most_headers, MaybeUninit::uninit());
        &mut on_heap
    });
    let mut trailers = Vec::new();
    let head = match kind {
        Kind::Request => read_request(bytes, room),
        Kind::Response => read_response(bytes, room),
        Kind::Trailers => {
            trailers.resize(if bytes.starts_with(b"\r\n") { 0 } else { most_headers }, httparse::EMPTY_HEADER);
            read_trailers(bytes, &mut trailers)
        }
    };
    match head.and_then(|head| check(bytes, head, kind)) {
        Ok(Some((head, framing))) => describe(vm, start, &head, &framing),
        Ok(None) => Ok(Value::UNDEFINED),
        Err(code) => Ok(vm.string(code).into()),
    }
}

fn check<'a>(bytes: &[u8], head: Option<Head<'a>>, kind: Kind) -> Result<Option<(Head<'a>, Framing)>, Code> {
    let size = head.as_ref().map_or(bytes.len(), |head| head.size);
    if memchr::memchr_iter(b'\n', &bytes[..size]).any(|at| at == 0 || bytes[at - 1] != b'\r') {
        return Err("HPE_CR_EXPECTED");
    }
    let Some(head) = head else { return Ok(None) };
    let framing = Framing::read(bytes, head.headers, kind)?;
    Ok(Some((head, framing)))
}

fn describe(vm: &Vm, start: usize, head: &Head<'_>, framing: &Framing) -> JsResult {
    let mut headers = List::<Value>::new(vm);
    for header in head.headers {
        headers.push(vm, vm.intern(header.name).into());
        let value = Encoding::Latin1.decode(vm, header.value)?;
        headers.push(vm, value);
    }
    let fields = [
        (start + head.size).into(),
        Value::int(head.minor.into()),
        head.method.map_or(Value::int(head.status.into()), |method| vm.intern(method).into()),
        Encoding::Latin1.decode(vm, head.text)?,
        framing.length.map_or(Value::UNDEFINED, |length| (length as usize).into()),
        Value::int(framing.marks.bits().into()),
        array(vm, &headers),
    ];
    Ok(array(vm, &fields))
}

fn code_of(error: httparse::Error, bytes: &[u8]) -> Code {
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    let mut head = bytes.windows(2).take(memchr::memmem::find(bytes, b"\r\n\r\n").unwrap_or(bytes.len()));
    let has_bare_return = head.any(|pair| pair[0] == b'\r' && pair[1] != b'\n');
    match error {
        httparse::Error::TooManyHeaders => "HPE_HEADER_OVERFLOW",
        httparse::Error::Token => "HPE_INVALID_METHOD",
        httparse::Error::Status => "HPE_INVALID_STATUS",
        httparse::Error::Version if memchr::memmem::find(first_line, b"HTTP/").is_none() => "HPE_INVALID_CONSTANT",
        httparse::Error::Version | httparse::Error::NewLine => "HPE_INVALID_VERSION",
        httparse::Error::HeaderName | httparse::Error::HeaderValue if has_bare_return => "HPE_LF_EXPECTED",
        httparse::Error::HeaderName | httparse::Error::HeaderValue => "HPE_INVALID_HEADER_TOKEN",
    }
}

fn read_request<'a>(bytes: &'a [u8], room: &'a mut [MaybeUninit<Header<'a>>]) -> Result<Option<Head<'a>>, Code> {
    let mut request = httparse::Request::new(&mut []);
    let size = match request.parse_with_uninit_headers(bytes, room) {
        Ok(Status::Complete(size)) => size,
        Ok(Status::Partial) => return Ok(None),
        Err(httparse::Error::Token) if request.method.is_some() => return Err("HPE_INVALID_URL"),
        Err(error) => return Err(code_of(error, bytes)),
    };
    let target = request.path.unwrap_or_default();
    if !is_target(target, request.method == Some("CONNECT")) {
        return Err("HPE_INVALID_URL");
    }
    let minor = request.version.unwrap_or_default();
    Ok(Some(Head { size, minor, method: request.method, status: 0, text: target.as_bytes(), headers: request.headers }))
}

fn read_response<'a>(bytes: &'a [u8], room: &'a mut [MaybeUninit<Header<'a>>]) -> Result<Option<Head<'a>>, Code> {
    let mut response = httparse::Response::new(&mut []);
    let status = httparse::ParserConfig::default().parse_response_with_uninit_headers(&mut response, bytes, room);
    let Status::Complete(size) = status.map_err(|error| code_of(error, bytes))? else { return Ok(None) };
    // `httparse` drops a reason that is not ASCII.
    let first_line = bytes.split(|&byte| byte == b'\r').next().unwrap_or_default();
    Ok(Some(Head {
        size,
        minor: response.version.unwrap_or_default(),
        method: None,
        status: response.code.unwrap_or_default(),
        text: first_line.get(REASON_START..).unwrap_or_default(),
        headers: response.headers,
    }))
}

fn read_trailers<'a>(bytes: &'a [u8], room: &'a mut [Header<'a>]) -> Result<Option<Head<'a>>, Code> {
    Ok(match httparse::parse_headers(bytes, room).map_err(|error| code_of(error, b""))? {
        Status::Complete((size, headers)) => Some(Head { size, headers, ..Head::default() }),
        Status::Partial => None,
    })
}

/// A path, `*`, an absolute URL, or for `CONNECT` an authority. `httparse` has refused spaces and control characters.
fn is_target(target: &str, is_connect: bool) -> bool {
    let starts_with_authority = |text: &str| {
        let authority = text.split(['/', '?']).next().unwrap_or_default();
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:%[]@".contains(&byte);
        authority.bytes().all(is_allowed) && authority.matches('@').count() <= 1
    };
    let is_absolute = |(scheme, rest): (&str, &str)| {
        !scheme.is_empty() && scheme.bytes().all(|byte| byte.is_ascii_alphabetic()) && starts_with_authority(rest)
    };
    target.is_ascii()
        && match is_connect {
            true => starts_with_authority(target),
            false => target.starts_with(['/', '*']) || target.split_once("://").is_some_and(is_absolute),
        }
}

impl Framing {
    fn read(bytes: &[u8], headers: &[Header<'_>], kind: Kind) -> Result<Framing, Code> {
        let mut framing = Framing::default();
        for header in headers {
            let is = |name: &str| header.name.eq_ignore_ascii_case(name);
            if is("content-length") {
                framing.add_length(header.value, kind)?;
            } else if is("transfer-encoding") {
                framing.add_codings(bytes, header.value, kind)?;
            } else if is("connection") || is("proxy-connection") {
                framing.add_connection(header.value);
            } else if is("upgrade") && !header.value.is_empty() {
                framing.marks |= Marks::HAS_UPGRADE;
            } else if is("host") {
                framing.marks |= Marks::HAS_HOST;
            } else if is("expect") {
                framing.marks |= Marks::HAS_EXPECT;
            }
        }
        Ok(framing)
    }

    fn add_length(&mut self, value: &[u8], kind: Kind) -> Result<(), Code> {
        if self.length.is_some() {
            return Err("HPE_UNEXPECTED_CONTENT_LENGTH");
        }
        let digits = str::from_utf8(value).ok().filter(|text| !text.starts_with('+'));
        self.length = digits.and_then(|digits| digits.parse().ok()).filter(|&length| length <= LONGEST_BODY);
        if self.length.is_none() || self.marks.contains(Marks::HAS_CODING) || kind == Kind::Trailers {
            return Err("HPE_INVALID_CONTENT_LENGTH");
        }
        Ok(())
    }

    /// `value` is a part of `bytes`. In a request, nothing may follow `chunked`.
    fn add_codings(&mut self, bytes: &[u8], value: &[u8], kind: Kind) -> Result<(), Code> {
        const INVALID: Result<(), Code> = Err("HPE_INVALID_TRANSFER_ENCODING");
        if value.is_empty() || self.length.is_some() || kind == Kind::Trailers {
            return INVALID;
        }
        self.marks |= Marks::HAS_CODING;
        for coding in value.split(|&byte| byte == b',') {
            if self.marks.contains(Marks::CHUNKED) && kind == Kind::Request {
                return INVALID;
            }
            self.marks.set(Marks::CHUNKED, coding.trim_ascii().eq_ignore_ascii_case(b"chunked"));
        }
        // `httparse` trims a tab off the end, but to Node it makes another word.
        let after = &bytes[value.as_ptr_range().end.addr() - bytes.as_ptr().addr()..];
        if after.iter().find(|&&byte| byte != b' ') == Some(&b'\t') {
            self.marks.remove(Marks::CHUNKED);
        }
        Ok(())
    }

    fn add_connection(&mut self, value: &[u8]) {
        const WORDS: [(&[u8], Marks); 3] =
            [(b"close", Marks::CLOSE), (b"keep-alive", Marks::KEEP_ALIVE), (b"upgrade", Marks::CONNECTION_UPGRADE)];
        for word in value.split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
            self.marks.extend(WORDS.iter().filter(|row| word.eq_ignore_ascii_case(row.0)).map(|row| row.1));
        }
    }
}
