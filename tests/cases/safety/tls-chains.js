// Which chains a client trusts in a server, and a server in a client.
const { authority, certificate, localhost } = require('./fixtures/certificates.cjs');
const { expiring, forged, handshake } = require('./fixtures/handshake.cjs');

const root = authority('Root');
const stranger = authority('Stranger');
const middle = authority('Middle', { issuer: root });
const NAME = 'subjectAltName=DNS:a.test';
const leaf = (issuer, ...extensions) => certificate('a.test', { issuer, extensions: [NAME, ...extensions] });
const chain = (first, ...issuers) => ({ key: first.key, cert: [first, ...issuers].map((each) => each.cert).join('') });
const under = (extensions, make = leaf) => {
  const issuer = certificate('Issuer', { issuer: root, extensions });
  return chain(make(issuer), issuer);
};
const CA = 'basicConstraints=CA:TRUE';
const constrained = (limits, names, subject = 'a.test') =>
  under([CA, `nameConstraints=${limits}`], (issuer) => certificate(subject, { issuer, extensions: [names ? `subjectAltName=${names}` : 'keyUsage=digitalSignature'] }));
const trusting = (anchor) => [leaf(anchor), { ca: anchor.cert }];

const self = leaf();
const issued = leaf(root);
const fromMiddle = leaf(middle);
const short = certificate('Short', { issuer: root, extensions: [`${CA},pathlen:0`] });
const belowShort = authority('Below', { issuer: short });
const boundRoot = authority('Bound', { extensions: ['nameConstraints=permitted;DNS:b.test'] });
const belowBound = authority('Below', { issuer: boundRoot });
const cases = {
  'issued': [issued],
  'through an intermediate': [chain(fromMiddle, middle)],
  'in disorder, with a stranger': [chain(fromMiddle, stranger, root, middle)],
  'intermediate only in ca': [fromMiddle, { ca: [root.cert, middle.cert] }],
  'intermediate missing': [fromMiddle],
  'empty ca': [issued, { ca: [] }],
  'ca that is no PEM': [issued, { ca: 'nonsense' }],
  'default authorities': [chain(fromMiddle, middle), { ca: undefined }],
  'another root': [chain(issued, root), { ca: stranger.cert }],
  'root of the same name': [issued, { ca: authority('Root').cert }],
  'self-signed': [self],
  'self-signed and trusted': [self, { ca: self.cert }],
  'self-signed, twin trusted': [self, { ca: leaf().cert }],
  'leaf as ca': [issued, { ca: issued.cert }],
  'intermediate as ca': [chain(fromMiddle, middle), { ca: middle.cert }],
  'forged leaf': [forged(issued)],
  'forged intermediate': [chain(fromMiddle, forged(middle))],
  'expired leaf': [expiring(issued, root)],
  'expired intermediate': [chain(fromMiddle, expiring(middle, root))],
  'expired root': [issued, { ca: expiring(root).cert }],
  'expired and renewed root': [issued, { ca: [expiring(root).cert, root.cert] }],
  'expired self-signed': [expiring(self)],
  'issuer is no authority': [under(['basicConstraints=CA:FALSE'])],
  'issuer of version 1': [under([])],
  'issuer without basic constraints': [under(['keyUsage=keyCertSign'])],
  'issuer may not sign': [under([CA, 'keyUsage=digitalSignature'])],
  'issuer only for clients': [under([CA, 'extendedKeyUsage=clientAuth'])],
  'root is no authority': trusting(certificate('Leaf', { extensions: ['basicConstraints=CA:FALSE'] })),
  'root of version 1': trusting(certificate('Old')),
  'root only for mail': trusting(authority('Mail', { extensions: ['extendedKeyUsage=emailProtection'] })),
  'path at its limit': [chain(leaf(short), short)],
  'path too long': [chain(leaf(belowShort), belowShort, short)],
  'leaf is an authority': [leaf(root, CA)],
  'leaf only for servers': [leaf(root, 'extendedKeyUsage=serverAuth')],
  'leaf only for clients': [leaf(root, 'extendedKeyUsage=clientAuth')],
  'leaf for any usage': [leaf(root, 'extendedKeyUsage=anyExtendedKeyUsage')],
  'leaf only signs lists': [leaf(root, 'keyUsage=cRLSign')],
  'Netscape client': [leaf(root, 'nsCertType=client')],
  'unknown critical extension': [leaf(root, '1.2.3.4=critical,ASN1:NULL')],
  'unknown extension': [leaf(root, '1.2.3.4=ASN1:NULL')],
  'permitted': [constrained('permitted;DNS:test', 'DNS:a.test')],
  'permitted, but only a suffix': [constrained('permitted;DNS:est', 'DNS:a.test')],
  'permitted under a dot': [constrained('permitted;DNS:.a.test', 'DNS:a.test')],
  'one name of two permitted': [constrained('permitted;DNS:a.test', 'DNS:a.test,DNS:b.test')],
  'excluded': [constrained('excluded;DNS:A.TEST', 'DNS:a.test')],
  'excluded common name': [constrained('excluded;DNS:a.test')],
  'common name beside an address': [constrained('permitted;DNS:b.test', 'IP:127.0.0.1')],
  'common name beside a name': [constrained('permitted;DNS:a.test', 'DNS:a.test', 'b.test')],
  'second common name': [constrained('permitted;DNS:b.test', undefined, 'b.test/CN=a.test')],
  'permitted address': [constrained('permitted;IP:127.0.0.0/255.0.0.0', 'DNS:a.test,IP:127.0.0.1')],
  'other address': [constrained('permitted;IP:127.0.0.0/255.0.0.0', 'DNS:a.test,IP:::1')],
  'permitted mail': [constrained('permitted;email:a.test', 'DNS:a.test,email:x@a.test')],
  'other mail': [constrained('permitted;email:a.test', 'DNS:a.test,email:x@b.test')],
  'other mail in the subject': [constrained('permitted;email:a.test', 'DNS:a.test', 'a.test/emailAddress=x@b.test')],
  'other URI': [constrained('permitted;URI:.a.test', 'DNS:a.test,URI:https://b.test/')],
  'constraints of the root': [chain(leaf(belowBound), belowBound), { ca: boundRoot.cert }],
};
const own = localhost();
const verdict = (socket) => socket.authorizationError ?? socket.authorized;

setTimeout(async () => {
  for (const [name, [identity, trust]] of Object.entries(cases)) {
    const judging = { ca: root.cert, ...trust, rejectUnauthorized: false };
    const { client } = await handshake(identity, { ...judging, servername: 'a.test' }, verdict);
    const { server } = await handshake({ ...own, ...judging, requestCert: true }, { ...identity, ca: own.cert }, verdict);
    console.log(`${name}: as a server ${client}, as a client ${server}`);
  }
  const partial = { ca: middle.cert, allowPartialTrustChain: true, servername: 'a.test' };
  console.log('allowPartialTrustChain:', (await handshake(fromMiddle, partial, verdict)).client);
}, 1100);
