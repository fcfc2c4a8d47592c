// A particle simulation: private fields, accessors, inheritance, and short-lived vectors.
"use strict";
const { benchmark, mix, seeded } = require("./harness.js");

class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
  minus(other) {
    return new Vector(this.x - other.x, this.y - other.y);
  }
  times(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }
  get length() {
    return Math.sqrt(this.x * this.x + this.y * this.y);
  }
}

class Force {
  #strength;
  constructor(strength) {
    this.#strength = strength;
  }
  on(particle) {
    return this.direction(particle).times(this.#strength / particle.mass);
  }
}

class Gravity extends Force {
  static #DOWN = new Vector(0, -1);
  direction(particle) {
    return Gravity.#DOWN.times(particle.mass);
  }
}

class Drag extends Force {
  direction({ velocity }) {
    return velocity.times(-velocity.length);
  }
}

class Spring extends Force {
  constructor(strength, anchor) {
    super(strength);
    this.anchor = anchor;
  }
  direction(particle) {
    return this.anchor.minus(particle.position);
  }
}

class Particle {
  velocity = new Vector(0, 0);
  #bounces = 0;
  constructor(position, mass) {
    this.position = position;
    this.mass = mass;
  }
  get bounces() {
    return this.#bounces;
  }
  step(forces, time) {
    let acceleration = new Vector(0, 0);
    for (const force of forces) acceleration = acceleration.plus(force.on(this));
    this.velocity = this.velocity.plus(acceleration.times(time));
    this.position = this.position.plus(this.velocity.times(time));
    if (this.position.y < 0 && this.velocity.y < 0) {
      this.velocity = new Vector(this.velocity.x, -0.9 * this.velocity.y);
      this.#bounces++;
    }
  }
}

benchmark({ name: "classes", rounds: 30, expected: 1346519592 }, () => {
  const next = seeded(1);
  const forces = [new Gravity(9.8), new Drag(0.01), new Spring(0.3, new Vector(50, 20))];
  const particles = Array.from({ length: 300 }, () => new Particle(new Vector(next(100), next(100)), 1 + next(5)));
  for (let step = 0; step < 300; step++) {
    for (const particle of particles) particle.step(forces, 0.05);
  }
  return particles.reduce((digest, { position, bounces }) => mix(mix(digest, bounces), Math.round(position.x)), 0);
});
