//! A window, a camera, and an evening sky over paving.

use std::error::Error;
use std::path::Path;

use macroquad::models::Vertex;
use macroquad::prelude::*;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Blends a colour into the horizon's with distance.
pub const FOG: &str = "
vec3 fogged(vec3 colour, float metres) { return mix(vec3(0.93, 0.72, 0.6), colour, exp(-metres * metres / 9000.0)); }";
const HORIZON: Color = Color::new(0.93, 0.72, 0.6, 1.0);
const ZENITH: Color = Color::new(0.2, 0.27, 0.5, 1.0);

const GROUND_VERTEX: &str = "#version 100
attribute vec3 position; uniform mat4 Projection; varying vec3 world;
void main() { world = position; gl_Position = Projection * vec4(position, 1.0); }";

const GROUND_FRAGMENT: &str = "
uniform vec3 eye; varying vec3 world;
void main() {
    // Rings of flagstones round the middle.
    float radius = length(world.xz) / 1.5, metres = distance(world, eye);
    vec2 stone = vec2(radius, (atan(world.z, world.x) / 6.2832 + 0.5) * (floor(radius) * 5.0 + 3.0));
    vec2 edge = min(fract(stone), 1.0 - fract(stone));
    float joint = smoothstep(0.0, 0.02 + metres * 0.003, min(edge.x, edge.y));
    float tone = fract(sin(dot(floor(stone), vec2(12.9898, 78.233))) * 437.585);
    vec3 colour = mix(vec3(0.42, 0.37, 0.39), vec3(0.5, 0.44, 0.43), tone) * mix(1.0 - 0.3 * exp(-metres / 25.0), 1.0, joint);
    gl_FragColor = vec4(fogged(colour, metres), 1.0);
}";

/// Opens a window, and runs a demo in it until that returns.
pub fn open(title: &str, demo: impl Future<Output = Outcome> + 'static) {
    let miniquad_conf = Conf {
        window_title: title.into(),
        window_width: 1_280,
        window_height: 720,
        sample_count: 4,
        ..Default::default()
    };
    let conf = macroquad::conf::Conf {
        miniquad_conf,
        draw_call_vertex_capacity: 40_000,
        draw_call_index_capacity: 60_000,
        ..Default::default()
    };
    macroquad::Window::from_config(conf, async {
        if let Err(error) = demo.await {
            eprintln!("{error}");
            std::process::exit(1);
        }
    });
}

/// Whether the demo's time is up. If so, and a file is named, the frame is saved to it.
pub fn is_over(elapsed: f64, seconds: Option<f64>, screenshot: Option<&Path>) -> bool {
    let over = is_key_pressed(KeyCode::Escape) || seconds.is_some_and(|seconds| elapsed >= seconds);
    if let Some(path) = screenshot.filter(|_| over) {
        let mut image = get_screen_data();
        image.get_image_data_mut().iter_mut().for_each(|pixel| pixel[3] = 255);
        image.export_png(&path.to_string_lossy());
    }
    over
}

pub struct View {
    pub eye: Vec3,
    /// It looks along its own -Z, as a listener does.
    pub rotation: Quat,
}

impl View {
    fn camera(&self) -> Camera3D {
        let target = self.eye + self.rotation * Vec3::NEG_Z;
        Camera3D {
            position: self.eye,
            target,
            up: Vec3::Y,
            fovy: 0.85,
            z_near: 0.1,
            z_far: 600.0,
            ..Default::default()
        }
    }

    pub fn matrix(&self) -> Mat4 {
        self.camera().matrix()
    }

    /// Whether something of a person's size may be on the screen.
    pub fn sees(&self, position: Vec3) -> bool {
        let local = self.rotation.inverse() * (position - self.eye);
        local.x.abs() < 2.0 - local.z * 0.46 * screen_width() / screen_height()
    }

    /// Draws a diamond that faces the camera.
    pub fn mark(&self, position: Vec3, size: f32, colour: Color) {
        let [right, up] = [Vec3::X * 0.7, Vec3::Y].map(|axis| self.rotation * axis * size);
        draw_affine_parallelogram(position - up, up + right, up - right, None, colour);
    }
}

pub struct Stage {
    ground: Material,
}

impl Stage {
    pub fn new() -> Outcome<Self> {
        let fragment = format!("#version 100\nprecision highp float;{FOG}{GROUND_FRAGMENT}");
        let params = MaterialParams {
            uniforms: vec![UniformDesc::new("eye", UniformType::Float3)],
            ..Default::default()
        };
        Ok(Self {
            ground: load_material(
                ShaderSource::Glsl { vertex: GROUND_VERTEX, fragment: &fragment },
                params,
            )?,
        })
    }

    /// Draws the sky and the ground, and leaves the camera set for the rest.
    pub fn draw(&self, view: &View) {
        clear_background(HORIZON);
        set_camera(&view.camera());
        let ring = |step: u16| {
            let (sin, cos) = (f32::from(step) * std::f32::consts::TAU / 24.0).sin_cos();
            [(0.0, HORIZON), (170.0, ZENITH)].map(|(y, colour)| {
                Vertex::new(view.eye.x + 400.0 * sin, y, view.eye.z + 400.0 * cos, 0.0, 0.0, colour)
            })
        };
        let indices =
            (0..24).flat_map(|step| [0, 1, 2, 1, 2, 3].map(|corner| 2 * step + corner)).collect();
        draw_mesh(&Mesh { vertices: (0..=24).flat_map(ring).collect(), indices, texture: None });
        self.ground.set_uniform("eye", view.eye);
        gl_use_material(&self.ground);
        draw_plane(Vec3::ZERO, Vec2::splat(390.0), None, WHITE);
        gl_use_default_material();
    }
}

/// A soft round shadow on the ground.
pub fn draw_shadow(Vec3 { x, z, .. }: Vec3, radius: f32) {
    let rim =
        (0..10).map(|step| Vec2::from_angle(step as f32 * std::f32::consts::TAU / 10.0) * radius);
    let corners = [(Vec2::ZERO, 0.5)].into_iter().chain(rim.map(|offset| (offset, 0.0)));
    let vertices = corners.map(|(offset, alpha)| {
        Vertex::new(x + offset.x, 0.02, z + offset.y, 0.0, 0.0, Color::new(0.1, 0.08, 0.15, alpha))
    });
    let indices = (0..10).flat_map(|step| [0, step + 1, (step + 1) % 10 + 1]).collect();
    draw_mesh(&Mesh { vertices: vertices.collect(), indices, texture: None });
}
