//! Clips, poses, controllers and crowds.
