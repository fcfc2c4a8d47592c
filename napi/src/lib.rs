//! Node-API, for native add-ons.
