//! Name constraints (RFC 5280, 4.2.1.10): the names for which an authority may issue certificates.
//!
//! A constraint binds only names of its own kind. A name that cannot be compared with one is refused.

use std::mem::discriminant;

use x509_cert::der::asn1::Ia5String;
use x509_cert::der::oid::db::rfc3280::EMAIL_ADDRESS;
use x509_cert::ext::pkix::NameConstraints;
use x509_cert::ext::pkix::constraints::name::GeneralSubtree;
use x509_cert::ext::pkix::name::GeneralName;

use super::certificate::{Certificate, starts_with};
use super::trust::{Problem, Role};

/// Names times constraints, as in OpenSSL.
const MOST_COMPARISONS: usize = 1 << 20;
const BAD_NAME: Problem = "UNSUPPORTED_NAME_SYNTAX";

pub fn check_names(limits: &NameConstraints, certificate: &Certificate) -> Result<(), Problem> {
    let subject = &certificate.facts.subject;
    let mut names = certificate.alternative_names.clone();
    if !subject.is_empty() {
        names.push(GeneralName::DirectoryName(subject.clone()));
    }
    for attribute in subject.0.iter().flat_map(|part| part.0.iter()).filter(|it| it.oid == EMAIL_ADDRESS) {
        names.push(GeneralName::Rfc822Name(attribute.value.decode_as().map_err(|_| BAD_NAME)?));
    }
    check_all(limits, &names)
}

/// A leaf without DNS names goes by its common names, so those are bound as DNS names.
pub fn check_common_names(limits: &NameConstraints, leaf: &Certificate, role: Role) -> Result<(), Problem> {
    if leaf.alternative_names.iter().any(|name| matches!(name, GeneralName::DnsName(_))) {
        return Ok(());
    }
    let mut names = Vec::new();
    for name in leaf.common_names() {
        let name = name.ok_or(BAD_NAME)?;
        // For a server, this is all that `checkServerIdentity` could match. A client's is often a person's name.
        let is_host = match role {
            Role::Server => name.bytes().all(|byte| byte.is_ascii_graphic()),
            Role::Client => {
                name.contains('.') && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it))
            }
        };
        if is_host {
            names.push(GeneralName::DnsName(Ia5String::new(&name).map_err(|_| BAD_NAME)?));
        }
    }
    check_all(limits, &names)
}

fn check_all(limits: &NameConstraints, names: &[GeneralName]) -> Result<(), Problem> {
    let permitted = limits.permitted_subtrees.as_deref().unwrap_or_default();
    let excluded = limits.excluded_subtrees.as_deref().unwrap_or_default();
    if names.len() * (permitted.len() + excluded.len()) > MOST_COMPARISONS {
        return Err("UNSUPPORTED_CONSTRAINT_SYNTAX");
    }
    for name in names {
        let is_of_kind = |subtree: &&GeneralSubtree| discriminant(&subtree.base) == discriminant(name);
        let answers = permitted.iter().filter(is_of_kind).map(|subtree| contains(subtree, name));
        let answers = answers.collect::<Result<Vec<_>, _>>()?;
        if !answers.is_empty() && !answers.contains(&true) {
            return Err("PERMITTED_VIOLATION");
        }
        for subtree in excluded.iter().filter(is_of_kind) {
            if contains(subtree, name)? || wildcard_reaches(&subtree.base, name) {
                return Err("EXCLUDED_VIOLATION");
            }
        }
    }
    Ok(())
}

fn contains(subtree: &GeneralSubtree, name: &GeneralName) -> Result<bool, Problem> {
    use GeneralName::{DirectoryName, DnsName, IpAddress, Rfc822Name, UniformResourceIdentifier as Uri};
    if subtree.minimum != 0 || subtree.maximum.is_some() {
        return Err("UNSUPPORTED_CONSTRAINT_SYNTAX");
    }
    match (&subtree.base, name) {
        (DirectoryName(base), DirectoryName(name)) => Ok(starts_with(name, base)),
        (DnsName(base), DnsName(name)) => {
            let base = plain(base.as_str());
            Ok(base.is_empty() || has_host(&base, name.as_str()) || has_host(&format!(".{base}"), name.as_str()))
        }
        (Rfc822Name(base), Rfc822Name(name)) => {
            let (user, host) = name.as_str().rsplit_once('@').ok_or(BAD_NAME)?;
            let (base_user, base_host) = base.as_str().rsplit_once('@').unwrap_or(("", base.as_str()));
            Ok((base_user.is_empty() || base_user == user) && has_host(base_host, host))
        }
        (Uri(base), Uri(name)) => {
            let url = url::Url::parse(name.as_str()).map_err(|_| BAD_NAME)?;
            Ok(has_host(base.as_str(), url.domain().ok_or(BAD_NAME)?))
        }
        (IpAddress(base), IpAddress(address)) => has_address(base.as_bytes(), address.as_bytes()),
        _ => Err("UNSUPPORTED_CONSTRAINT_TYPE"),
    }
}

/// As `checkServerIdentity` reads a name.
fn plain(host: &str) -> String {
    host.strip_suffix('.').unwrap_or(host).to_ascii_lowercase()
}

/// A `base` that starts with a dot stands for the hosts under it, and any other for one host.
fn has_host(base: &str, host: &str) -> bool {
    if base.starts_with('.') { plain(host).ends_with(&plain(base)) } else { plain(host) == plain(base) }
}

/// `*.example.com` is not under `secret.example.com`, yet it would serve for it.
fn wildcard_reaches(base: &GeneralName, name: &GeneralName) -> bool {
    let (GeneralName::DnsName(base), GeneralName::DnsName(name)) = (base, name) else { return false };
    let (Some((label, parent)), Some((pattern, under))) =
        (base.as_str().split_once('.'), name.as_str().split_once('.'))
    else {
        return false;
    };
    !label.is_empty() && pattern.contains('*') && plain(parent) == plain(under)
}

/// `base` is an address and then its mask.
fn has_address(base: &[u8], address: &[u8]) -> Result<bool, Problem> {
    if ![8, 32].contains(&base.len()) || ![4, 16].contains(&address.len()) {
        return Err(BAD_NAME);
    }
    let (network, mask) = base.split_at(base.len() / 2);
    Ok(network.len() == address.len() && (0..mask.len()).all(|at| (network[at] ^ address[at]) & mask[at] == 0))
}
