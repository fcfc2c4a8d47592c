//! Sockets. As in `descriptors`, a failure is a negative `errno`. An address is a host and a port, or a path.

use std::io;
use std::net::{IpAddr, Shutdown, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use socket2::{Domain, SockAddr, SockRef, Socket, TcpKeepalive, Type};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::bytes::view;
use super::descriptors::{adopt, answer, done, receive, with};
use super::{array, string, text};
use crate::pool::{Data, perform};

pub static MEMBERS: &[Member] = &[
    Member::method("family", 1, |vm, args| Ok(parse(&text(vm, args.get(0))?).map_or(0, family).into())),
    Member::method("create", 2, create),
    Member::method("bind", 3, |vm, args| {
        let address = address(vm, args)?;
        Ok(done(on(vm, args, |socket| socket.bind(&address?))))
    }),
    Member::method("connect", 3, |vm, args| {
        let address = address(vm, args)?;
        Ok(done(on(vm, args, |socket| socket.connect(&address?))))
    }),
    Member::method("listen", 2, |vm, args| {
        let backlog = args.get(1).to_int32(vm)?;
        Ok(done(on(vm, args, |socket| socket.listen(backlog))))
    }),
    Member::method("accept", 1, |vm, args| {
        let accepted = on(vm, args, |socket| socket.accept4(libc::SOCK_NONBLOCK | libc::SOCK_CLOEXEC));
        Ok(answer(accepted.map(|(socket, _)| adopt(vm, socket))))
    }),
    Member::method("takeError", 1, |vm, args| {
        Ok(done(on(vm, args, |socket| socket.take_error()?.map_or(Ok(()), Err))))
    }),
    Member::method("shutdown", 1, |vm, args| Ok(done(on(vm, args, |socket| socket.shutdown(Shutdown::Write))))),
    Member::method("localAddress", 1, |vm, args| {
        describe(vm, on(vm, args, Socket::local_addr).ok().and_then(|it| it.as_socket()))
    }),
    Member::method("remoteAddress", 1, |vm, args| {
        describe(vm, on(vm, args, Socket::peer_addr).ok().and_then(|it| it.as_socket()))
    }),
    Member::method("setOption", 3, set_option),
    Member::method("sendTo", 4, |vm, args| {
        let (address, bytes) = (args.get(1).defined().map(|_| address(vm, args)).transpose()?, view(vm, args.get(3))?);
        let send = |socket: &Socket| address.map_or_else(|| socket.send(&bytes), |to| socket.send_to(&bytes, &to?));
        Ok(answer(on(vm, args, send).map(Value::from)))
    }),
    Member::method("receiveFrom", 1, |vm, args| {
        let mut sender = None;
        let message = receive(vm, args.get(0), |fd, room| {
            let (count, _, from) = rustix::net::recvfrom(fd, room, rustix::net::RecvFlags::empty())?;
            sender = from.and_then(|from| SocketAddr::try_from(from).ok());
            Ok(count)
        })?;
        Ok(array(vm, &[message, describe(vm, sender)?]))
    }),
    Member::method("lookup", 2, |vm, args| {
        let name = text(vm, args.get(1))?;
        perform(vm, args.get(0), ("getaddrinfo", Vec::new()), move || {
            let found = (name, 0).to_socket_addrs()?;
            Ok(Data::List(found.map(|address| Data::Text(address.ip().to_string().into())).collect()))
        })
    }),
];

/// A zone, as in `fe80::1%eth0`, is ignored.
fn parse(host: &str) -> Option<IpAddr> {
    host.split_once('%').filter(|(address, _)| address.contains(':')).map_or(host, |(address, _)| address).parse().ok()
}

fn family(address: IpAddr) -> i32 {
    if address.is_ipv4() { 4 } else { 6 }
}

fn on<T>(vm: &Vm, args: &Args<'_>, body: impl FnOnce(&Socket) -> io::Result<T>) -> io::Result<T> {
    with(vm, args.get(0), |fd| body(&SockRef::from(&fd)))
}

/// From the arguments after the descriptor.
fn address(vm: &Vm, args: &Args<'_>) -> JsResult<io::Result<SockAddr>> {
    let host = text(vm, args.get(1))?;
    let Some(port) = args.get(2).defined() else { return Ok(SockAddr::unix(host)) };
    let port = port.to_uint32(vm)? as u16;
    Ok(parse(&host).map(|host| SocketAddr::new(host, port).into()).ok_or(io::ErrorKind::InvalidInput.into()))
}

fn describe(vm: &Vm, address: Option<SocketAddr>) -> JsResult {
    let Some(address) = address else { return Ok(Value::UNDEFINED) };
    let (host, family) = (string(vm, &address.ip().to_string())?, if address.is_ipv4() { "IPv4" } else { "IPv6" });
    Ok(super::record(
        vm,
        [("address", host), ("family", vm.intern(family).into()), ("port", Value::int(address.port().into()))],
    ))
}

/// `create(family, isDatagram)`. The family 0 is that of paths.
fn create(vm: &Vm, args: &Args<'_>) -> JsResult {
    let domain = match args.get(0).to_int32(vm)? {
        4 => Domain::IPV4,
        6 => Domain::IPV6,
        _ => Domain::UNIX,
    };
    let kind = if args.get(1).to_boolean() { Type::DGRAM } else { Type::STREAM };
    Ok(answer(Socket::new(domain, kind.nonblocking(), None).map(|socket| adopt(vm, socket))))
}

/// `setOption(fd, name, value)`
fn set_option(vm: &Vm, args: &Args<'_>) -> JsResult {
    let (name, number, word) = (text(vm, args.get(1))?, args.get(2).to_uint32(vm)?, text(vm, args.get(2))?);
    let any = std::net::Ipv4Addr::UNSPECIFIED;
    Ok(done(on(vm, args, |socket| match (name.as_str(), parse(&word)) {
        ("reuseAddress", _) => socket.set_reuse_address(number != 0),
        ("reusePort", _) => socket.set_reuse_port(number != 0),
        ("ipv6Only", _) => socket.set_only_v6(number != 0),
        ("noDelay", _) => socket.set_tcp_nodelay(number != 0),
        ("keepAlive", _) => socket.set_keepalive(number != 0),
        ("keepAliveSeconds", _) => {
            socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(number.into())))
        }
        ("resetOnClose", _) => socket.set_linger(Some(Duration::ZERO)),
        ("broadcast", _) => socket.set_broadcast(number != 0),
        ("ttl", _) => socket.set_ttl_v4(number),
        ("multicastTtl", _) => socket.set_multicast_ttl_v4(number),
        ("multicastLoopback", _) => socket.set_multicast_loop_v4(number != 0),
        ("receiveBufferSize", _) => socket.set_recv_buffer_size(number as usize),
        ("sendBufferSize", _) => socket.set_send_buffer_size(number as usize),
        ("join", Some(IpAddr::V4(group))) => socket.join_multicast_v4(&group, &any),
        ("join", Some(IpAddr::V6(group))) => socket.join_multicast_v6(&group, 0),
        ("leave", Some(IpAddr::V4(group))) => socket.leave_multicast_v4(&group, &any),
        ("leave", Some(IpAddr::V6(group))) => socket.leave_multicast_v6(&group, 0),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    })))
}
