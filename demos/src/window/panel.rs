//! A column of labels, sliders and meters down the left of a window.

use macroquad::prelude::*;

use super::stage::Outcome;

pub const AMBER: Color = Color::new(1.0, 0.75, 0.2, 1.0);
const TEXT: Color = Color::new(0.94, 0.94, 0.97, 1.0);
const TRACK: Color = Color::new(1.0, 1.0, 1.0, 0.16);
const LEFT: f32 = 26.0;
const WIDTH: f32 = 250.0;

pub struct Panel {
    font: Font,
    y: f32,
    bottom: f32,
    /// Where the mouse button went down, which tells whose drag it is.
    grip: Option<Vec2>,
}

impl Panel {
    pub fn new() -> Outcome<Self> {
        Ok(Self {
            font: load_ttf_font_from_bytes(dejavu::sans::regular())?,
            y: 0.0,
            bottom: 0.0,
            grip: None,
        })
    }

    pub fn begin(&mut self, title: &str) {
        set_default_camera();
        let pressed = is_mouse_button_pressed(MouseButton::Left).then(|| mouse_position().into());
        self.grip = pressed.or(self.grip.filter(|_| is_mouse_button_down(MouseButton::Left)));
        self.bottom = std::mem::replace(&mut self.y, 44.0);
        draw_rectangle(
            12.0,
            12.0,
            WIDTH + 28.0,
            self.bottom - 16.0,
            Color::new(0.07, 0.08, 0.14, 0.82),
        );
        self.text(title, LEFT, 22, TEXT);
        self.y += 30.0;
    }

    /// How far the mouse has been dragged in this frame, outside the panel.
    pub fn drag(&self) -> Vec2 {
        let outside = self.grip.is_some_and(|grip| grip.x > WIDTH + 40.0 || grip.y > self.bottom);
        if outside && !is_mouse_button_pressed(MouseButton::Left) {
            mouse_delta_position()
        } else {
            Vec2::ZERO
        }
    }

    fn text(&self, text: &str, x: f32, font_size: u16, color: Color) {
        draw_text_ex(
            text,
            x.round(),
            self.y,
            TextParams { font: Some(&self.font), font_size, color, ..Default::default() },
        );
    }

    pub fn gap(&mut self) {
        self.y += 10.0;
    }

    /// A name on the left, and a value on the right.
    pub fn row(&mut self, name: &str, value: &str, colour: Option<Color>) {
        self.text(name, LEFT, 14, colour.unwrap_or(TEXT));
        self.text(
            value,
            LEFT + WIDTH - measure_text(value, Some(&self.font), 14, 1.0).width,
            14,
            TEXT,
        );
        self.y += 20.0;
    }

    /// A row over a bar that is filled to a share. Gives the bar's place.
    pub fn meter(&mut self, name: &str, value: &str, share: f32) -> Rect {
        self.row(name, value, None);
        let bar = Rect::new(LEFT, self.y - 13.0, WIDTH, 4.0);
        draw_rectangle(bar.x, bar.y, bar.w, bar.h, TRACK);
        draw_rectangle(bar.x, bar.y, bar.w * share.clamp(0.0, 1.0), bar.h, AMBER);
        self.y += 12.0;
        bar
    }

    /// A meter that can be dragged. Gives the new share while it is.
    pub fn slider(&mut self, name: &str, value: &str, share: f32) -> Option<f32> {
        let bar = self.meter(name, value, share);
        draw_circle(bar.x + bar.w * share.clamp(0.0, 1.0), bar.y + 2.0, 6.0, TEXT);
        let held = self.grip.is_some_and(|grip| {
            Rect::new(bar.x - 8.0, bar.y - 14.0, bar.w + 16.0, 28.0).contains(grip)
        });
        held.then(|| ((mouse_position().0 - bar.x) / bar.w).clamp(0.0, 1.0))
    }
}
