//! What a game is told of a device.

/// A sound output that the system offers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// What to pass to [`AudioConfig::device`](crate::audio::AudioConfig::device), and to keep in a settings file.
    pub id: String,
    /// Its name, for people.
    pub name: String,
    /// Whether it is the system's default.
    pub is_default: bool,
}
