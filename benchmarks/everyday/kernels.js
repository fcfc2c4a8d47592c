// Loops over typed arrays that vector instructions can run.
const n = 4096;
const filled = (Type, f) => Type.from({ length: n }, (_, k) => f(k));

module.exports = {
  'scale-and-add': () => {
    const [x, y] = [filled(Float64Array, (k) => k / 8), filled(Float64Array, () => 1)];
    return (i) => {
      for (let k = 0; k < n; k++) y[k] = 0.5 * y[k] + x[k];
      return y[i % n];
    };
  },
  'integer-dot': () => {
    const [x, y] = [filled(Int16Array, (k) => k), filled(Int16Array, (k) => k ^ 85)];
    return (i) => {
      let s = i;
      for (let k = 0; k < n; k++) s = (s + x[k] * y[k]) | 0;
      return s;
    };
  },
  'xor-bytes': () => {
    const [x, y] = [filled(Uint8Array, (k) => k), filled(Uint8Array, (k) => k * 7)];
    return (i) => {
      for (let k = 0; k < x.length; k++) x[k] ^= y[k];
      return x[i % n];
    };
  },
  'blend-pixels': () => {
    const [x, y, z] = [3, 5, 0].map((m) => filled(Uint8Array, (k) => k * m));
    return (i) => {
      for (let k = 0; k < n; k++) z[k] = (x[k] * 3 + y[k]) >> 2;
      return z[i % n];
    };
  },
  'three-point-stencil': () => {
    const [x, y] = [filled(Float64Array, (k) => k % 9), filled(Float64Array, () => 0)];
    return (i) => {
      for (let k = 1; k < n - 1; k++) y[k] = (x[k - 1] + x[k] + x[k + 1]) / 3;
      return y[i % n];
    };
  },
  'greatest-integer': () => {
    const x = filled(Int32Array, (k) => (k * 7919) % 10007);
    return (i) => {
      let m = i & 7;
      for (let k = 0; k < n; k++) m = Math.max(m, x[k]);
      return m;
    };
  },
};
