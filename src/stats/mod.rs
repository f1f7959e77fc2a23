//! What each stage and thread costs.
