//! Sockets. As in `descriptors`, a failure is a negative `errno`. An address is a host and a port, or a path.

use std::io;
use std::net::{IpAddr, Shutdown, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::time::Duration;

use socket2::{Domain, SockAddr, SockRef, Socket, TcpKeepalive, Type};
use upshift_vm::{Args, JsResult, Member, Value, Vm};

use super::bytes::{buffer, view};
use super::descriptors::{adopt, answer, done, receive, with};
use super::{array, string, text};

pub static MEMBERS: &[Member] = &[
    Member::method("family", 1, |vm, args| Ok(parse(&text(vm, args.get(0))?).map_or(0, family).into())),
    Member::method("canonical", 1, |vm, args| {
        parse(&text(vm, args.get(0))?).map_or(Ok(Value::UNDEFINED), |address| string(vm, &address.to_string()))
    }),
    // An IPv4 address gives the sixteen bytes of the IPv6 address that it maps to.
    Member::method("addressBytes", 1, |vm, args| match parse(&text(vm, args.get(0))?) {
        Some(IpAddr::V4(address)) => buffer(vm, &address.to_ipv6_mapped().octets()),
        Some(IpAddr::V6(address)) => buffer(vm, &address.octets()),
        None => Ok(Value::UNDEFINED),
    }),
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
    Member::method("getOption", 2, get_option),
    Member::method("multicast", 5, multicast),
    Member::method("disconnect", 1, |vm, args| {
        Ok(done(on(vm, args, |socket| Ok(rustix::net::connect_unspec(socket)?))))
    }),
    Member::method("sendTo", 4, |vm, args| {
        let address = args.get(1).defined().map(|_| address(vm, args)).transpose()?;
        let bytes = view(vm, args.get(3))?;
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
];

/// Without its zone, as in `fe80::1%eth0`.
pub fn parse(host: &str) -> Option<IpAddr> {
    let is_zone =
        |zone: &str| !zone.is_empty() && zone.bytes().all(|it| it.is_ascii_alphanumeric() || b"-.:".contains(&it));
    match host.split_once('%') {
        Some((address, zone)) => address.parse().ok().filter(|_| is_zone(zone)).map(IpAddr::V6),
        None => host.parse().ok(),
    }
}

/// The index of the interface that the zone of `host` names, or 0 if it has none.
fn zone(socket: &Socket, host: &str) -> io::Result<u32> {
    let Some((_, name)) = host.split_once('%') else { return Ok(0) };
    name.parse().or_else(|_| Ok(rustix::net::netdevice::name_to_index(socket, name)?))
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
    Ok(on(vm, args, |socket| match parse(&host).ok_or(io::ErrorKind::InvalidInput)? {
        IpAddr::V4(address) => Ok(SocketAddrV4::new(address, port).into()),
        IpAddr::V6(address) => Ok(SocketAddrV6::new(address, port, 0, zone(socket, &host)?).into()),
    }))
}

fn describe(vm: &Vm, address: Option<SocketAddr>) -> JsResult {
    let Some(address) = address else { return Ok(Value::UNDEFINED) };
    let host = string(vm, &address.ip().to_string())?;
    let family = if address.is_ipv4() { "IPv4" } else { "IPv6" };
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

fn is_ipv6(socket: &Socket) -> io::Result<bool> {
    Ok(socket.domain()? == Domain::IPV6)
}

/// `setOption(fd, name, number)`
fn set_option(vm: &Vm, args: &Args<'_>) -> JsResult {
    let name = text(vm, args.get(1))?;
    let number = args.get(2).to_uint32(vm)?;
    let seconds = Duration::from_secs(number.into());
    Ok(done(on(vm, args, |socket| match name.as_str() {
        "reuseAddress" => socket.set_reuse_address(number != 0),
        "reusePort" => socket.set_reuse_port(number != 0),
        "ipv6Only" => socket.set_only_v6(number != 0),
        "noDelay" => socket.set_tcp_nodelay(number != 0),
        "keepAlive" => socket.set_keepalive(number != 0),
        "keepAliveSeconds" => socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(seconds)),
        "keepAliveInterval" => socket.set_tcp_keepalive(&TcpKeepalive::new().with_interval(seconds)),
        "keepAliveCount" => socket.set_tcp_keepalive(&TcpKeepalive::new().with_retries(number)),
        "resetOnClose" => socket.set_linger(Some(Duration::ZERO)),
        "broadcast" => socket.set_broadcast(number != 0),
        "receiveBufferSize" => socket.set_recv_buffer_size(number as usize),
        "sendBufferSize" => socket.set_send_buffer_size(number as usize),
        // An IPv6 socket may carry IPv4 too.
        "typeOfService" if is_ipv6(socket)? => socket.set_tclass_v6(number).and(socket.set_tos_v4(number)),
        "typeOfService" => socket.set_tos_v4(number),
        "ttl" if is_ipv6(socket)? => socket.set_unicast_hops_v6(number),
        "ttl" => socket.set_ttl_v4(number),
        "multicastTtl" if is_ipv6(socket)? => socket.set_multicast_hops_v6(number),
        "multicastTtl" => socket.set_multicast_ttl_v4(number),
        "multicastLoopback" if is_ipv6(socket)? => socket.set_multicast_loop_v6(number != 0),
        "multicastLoopback" => socket.set_multicast_loop_v4(number != 0),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    })))
}

/// `getOption(fd, name)`
fn get_option(vm: &Vm, args: &Args<'_>) -> JsResult {
    let name = text(vm, args.get(1))?;
    let number = on(vm, args, |socket| match name.as_str() {
        "receiveBufferSize" => socket.recv_buffer_size(),
        "sendBufferSize" => socket.send_buffer_size(),
        "typeOfService" if is_ipv6(socket)? => Ok(socket.tclass_v6()? as usize),
        "typeOfService" => Ok(socket.tos_v4()? as usize),
        "isDatagram" => Ok((socket.r#type()? == Type::DGRAM).into()),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    });
    Ok(answer(number.map(Value::from)))
}

/// `multicast(fd, action, interface, group, source)`. The interface is an address, whose zone counts for IPv6.
fn multicast(vm: &Vm, args: &Args<'_>) -> JsResult {
    use IpAddr::{V4, V6};
    let action = text(vm, args.get(1))?;
    let interface = text(vm, args.get(2))?;
    let group = parse(&text(vm, args.get(3))?);
    let source = parse(&text(vm, args.get(4))?);
    Ok(done(on(vm, args, |socket| match (action.as_str(), parse(&interface), group, source) {
        ("sendFrom", Some(V4(own)), ..) => socket.set_multicast_if_v4(&own),
        ("sendFrom", Some(V6(_)), ..) => socket.set_multicast_if_v6(zone(socket, &interface)?),
        ("join", Some(V4(own)), Some(V4(group)), _) => socket.join_multicast_v4(&group, &own),
        ("join", Some(V6(_)), Some(V6(group)), _) => socket.join_multicast_v6(&group, zone(socket, &interface)?),
        ("leave", Some(V4(own)), Some(V4(group)), _) => socket.leave_multicast_v4(&group, &own),
        ("leave", Some(V6(_)), Some(V6(group)), _) => socket.leave_multicast_v6(&group, zone(socket, &interface)?),
        ("joinSource", Some(V4(own)), Some(V4(group)), Some(V4(source))) => socket.join_ssm_v4(&source, &group, &own),
        ("leaveSource", Some(V4(own)), Some(V4(group)), Some(V4(source))) => socket.leave_ssm_v4(&source, &group, &own),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    })))
}
