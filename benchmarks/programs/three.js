const { report, scaled } = require('./lib.cjs');
const three = require('three');
const scene = new three.Scene();
const geometry = new three.TorusKnotGeometry(1, 0.3, 48, 8);
for (let i = 0; i < 400; i++) scene.add(new three.Mesh(geometry).translateX(i % 20).translateY(i / 20));
const ray = new three.Raycaster();
let hits = 0;
for (let frame = 0, count = scaled(1200); frame < count; frame++) {
  for (const mesh of scene.children) mesh.rotation.y += 0.01;
  scene.updateMatrixWorld();
  ray.set(new three.Vector3(frame % 20, (frame * 7) % 20, 10), new three.Vector3(0, 0, -1));
  hits += ray.intersectObjects(scene.children).length;
}
report(hits);
