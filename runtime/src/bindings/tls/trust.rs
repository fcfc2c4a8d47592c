//! Whether a peer's certificate is to be trusted: the path validation of RFC 5280, with OpenSSL's names for the faults.
//!
//! rustls' own verifier does not give Node's answers. It refuses certificates of version 1, and a root that serves as
//! its own leaf. It accepts any entry of `ca` as an anchor, even an expired one or one that is no authority, and it
//! lets a common name escape name constraints.
//!
//! The search grows a path upwards from the leaf, trying trusted issuers before those that the peer sent. A path is
//! good if it ends at an anchor and [`check_path`] finds nothing. Everything else, what cannot be parsed included, is a
//! problem. The host's name is not checked here: see `checkServerIdentity`.

use std::time::Duration;

use x509_cert::Version;
use x509_cert::der::Decode;
use x509_cert::der::asn1::{BitStringRef, ObjectIdentifier};
use x509_cert::der::oid::db::rfc5280 as oids;

use super::certificate::{Certificate, is_same_name};
use super::constraints;

/// OpenSSL's name for it.
pub type Problem = &'static str;

/// A peer could send certificates that make exponentially many paths.
const MOST_STEPS: usize = 64;
const NETSCAPE_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.113730.1.1");
/// The extensions that may be critical. As in Node, no policy is asked for, so any will do.
const UNDERSTOOD: [ObjectIdentifier; 11] = [
    oids::ID_CE_BASIC_CONSTRAINTS,
    oids::ID_CE_KEY_USAGE,
    oids::ID_CE_EXT_KEY_USAGE,
    oids::ID_CE_SUBJECT_ALT_NAME,
    oids::ID_CE_NAME_CONSTRAINTS,
    oids::ID_CE_CRL_DISTRIBUTION_POINTS,
    oids::ID_CE_CERTIFICATE_POLICIES,
    oids::ID_CE_POLICY_CONSTRAINTS,
    oids::ID_CE_POLICY_MAPPINGS,
    oids::ID_CE_INHIBIT_ANY_POLICY,
    NETSCAPE_TYPE,
];

/// What the peer claims to be.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Server,
    Client,
}

pub struct Question<'a> {
    pub trusted: Vec<&'a Certificate>,
    /// Whether a trusted certificate is an anchor even if it is no root.
    pub allows_partial_chain: bool,
    /// What the peer sent after its own.
    pub offered: &'a [Certificate],
    pub role: Role,
    /// Since 1970.
    pub now: Duration,
}

pub struct Verdict<'a> {
    /// From the leaf up: a good path, or else the first that was tried.
    pub path: Vec<&'a Certificate>,
    pub result: Result<(), Problem>,
}

impl<'a> Question<'a> {
    pub fn judge(&self, leaf: &'a Certificate) -> Verdict<'a> {
        self.search(vec![leaf], &mut 0)
    }

    fn is_trusted(&self, certificate: &Certificate) -> bool {
        self.trusted.iter().any(|each| each.der == certificate.der)
    }

    fn search(&self, path: Vec<&'a Certificate>, steps: &mut usize) -> Verdict<'a> {
        let top = path[path.len() - 1];
        if self.is_trusted(top) && (top.is_root() || self.allows_partial_chain) {
            return Verdict { result: self.check_path(&path), path };
        }
        let mut first_failure = None;
        let candidates = self.trusted.iter().copied().chain(self.offered);
        for issuer in candidates.filter(|issuer| !top.is_root() && top.names_as_issuer(issuer)) {
            if *steps == MOST_STEPS || path.iter().any(|each| each.der == issuer.der) {
                continue;
            }
            *steps += 1;
            let verdict = self.search([&path[..], &[issuer]].concat(), steps);
            if verdict.result.is_ok() {
                return verdict;
            }
            first_failure.get_or_insert(verdict);
        }
        first_failure.unwrap_or_else(|| Verdict { result: Err(self.dead_end(&path)), path })
    }

    /// Why a path that reaches no anchor is bad. Node reports the last fault that OpenSSL meets, and dates come late.
    fn dead_end(&self, path: &[&Certificate]) -> Problem {
        let top = path[path.len() - 1];
        let problem = match (top.is_root(), path.len()) {
            (true, 1) => "DEPTH_ZERO_SELF_SIGNED_CERT",
            (true, _) => "SELF_SIGNED_CERT_IN_CHAIN",
            (false, 1) => return "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
            (false, _) if self.is_trusted(top) => "UNABLE_TO_GET_ISSUER_CERT",
            (false, _) => "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
        };
        path.iter().try_for_each(|each| self.check_dates(each)).err().unwrap_or(problem)
    }

    /// The last of `path` is an anchor. The order of the checks decides only which of several faults is named.
    fn check_path(&self, path: &[&Certificate]) -> Result<(), Problem> {
        path.iter().try_for_each(|certificate| self.check_dates(certificate))?;
        // From the anchor down, so that a stranger's long chain costs one signature.
        if !path.windows(2).rev().all(|pair| pair[0].is_signed_by(pair[1])) {
            return Err("CERT_SIGNATURE_FAILURE");
        }
        for (depth, certificate) in path.iter().enumerate().skip(1).rev() {
            let is_anchor = depth == path.len() - 1;
            check_authority(certificate, is_anchor, &path[..depth], self.role)?;
        }
        for certificate in path {
            let mut extensions = certificate.facts.extensions.iter().flatten();
            if extensions.any(|extension| extension.critical && !UNDERSTOOD.contains(&extension.extn_id)) {
                return Err("UNHANDLED_CRITICAL_EXTENSION");
            }
        }
        let suits = path.iter().all(|each| allows_role(each, self.role)) && leaf_suits(path[0], self.role);
        if suits { Ok(()) } else { Err("INVALID_PURPOSE") }
    }

    fn check_dates(&self, certificate: &Certificate) -> Result<(), Problem> {
        let validity = certificate.facts.validity;
        if self.now < validity.not_before.to_unix_duration() {
            Err("CERT_NOT_YET_VALID")
        } else if self.now > validity.not_after.to_unix_duration() {
            Err("CERT_HAS_EXPIRED")
        } else {
            Ok(())
        }
    }
}

/// Whether `authority` could issue `below`, which starts with the leaf.
fn check_authority(
    authority: &Certificate,
    is_anchor: bool,
    below: &[&Certificate],
    role: Role,
) -> Result<(), Problem> {
    // An authority's certificate for a new key of its own counts against no limit.
    let between = || below[1..].iter().filter(|each| !is_same_name(&each.facts.subject, &each.facts.issuer));
    if let Some(limits) = &authority.name_constraints {
        constraints::check_common_names(limits, below[0], role)?;
        between().chain(&below[..1]).try_for_each(|each| constraints::check_names(limits, each))?;
    }
    let longest = authority.basic_constraints.as_ref().and_then(|constraints| constraints.path_len_constraint);
    if longest.is_some_and(|longest| between().count() > usize::from(longest)) {
        return Err("PATH_LENGTH_EXCEEDED");
    }
    if authority.key_usage.is_some_and(|usage| !usage.key_cert_sign()) {
        return Err("KEYUSAGE_NO_CERTSIGN");
    }
    // Roots from before basic constraints are still in use.
    let is_old_root = authority.facts.version == Version::V1 && authority.is_root();
    match &authority.basic_constraints {
        Some(constraints) if constraints.ca => Ok(()),
        None if is_anchor && (is_old_root || authority.key_usage.is_some()) => Ok(()),
        None if authority.key_usage.is_some() => Err("INVALID_CA"),
        _ => Err("INVALID_PURPOSE"),
    }
}

fn allows_role(certificate: &Certificate, role: Role) -> bool {
    let wanted = if role == Role::Server { oids::ID_KP_SERVER_AUTH } else { oids::ID_KP_CLIENT_AUTH };
    certificate.extended_key_usage.as_ref().is_none_or(|usages| usages.0.contains(&wanted))
}

fn leaf_suits(leaf: &Certificate, role: Role) -> bool {
    let key_suits = leaf.key_usage.is_none_or(|usage| {
        usage.digital_signature() || usage.key_agreement() || (role == Role::Server && usage.key_encipherment())
    });
    let bit = if role == Role::Server { 1 } else { 0 };
    let mut types = leaf.facts.extensions.iter().flatten().filter(|extension| extension.extn_id == NETSCAPE_TYPE);
    let has_bit = |der: &[u8]| BitStringRef::from_der(der).is_ok_and(|bits| bits.bits().nth(bit) == Some(true));
    key_suits && types.all(|extension| has_bit(extension.extn_value.as_bytes()))
}
