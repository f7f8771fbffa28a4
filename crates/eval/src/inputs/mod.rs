//! What is scored, and what it is scored against.

pub mod annotation;
pub mod area;
pub mod features;
mod gene_models;
pub mod names;
pub mod sites;
pub mod state_classes;
