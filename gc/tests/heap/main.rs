//! Tests of the collector, through a toy embedder.

mod behaviour;
mod model;
mod toy;
