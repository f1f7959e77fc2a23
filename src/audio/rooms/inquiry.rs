//! Finds how some sources are heard: first their ways, then what blocks those, and then the sum.

use std::ops::Range;

use glam::Vec3;

use super::flood::Flood;
use super::heard::{Heard, fit};
use super::ray::Ray;
use super::reflections::{Image, Mirrors};
use super::way::{Course, Way};
use super::world::{Crossing, World};
use crate::id::RawId;

/// A source with a size is looked at in so many places besides its centre.
const SAMPLES: usize = 12;
/// A ray stops this short of a source, which may lie on a surface.
const SHORT_M: f32 = 0.05;
/// A way that is so much fainter than another is not worth rays.
const NEGLIGIBLE: f32 = 0.1;
/// A search of the portals serves a listener that has moved no further than this.
const STALE_M: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Query {
    /// Whatever the asker knows it by.
    pub id: RawId,
    pub position: Vec3,
    pub radius_m: f32,
    /// It sounds in all of this room, and has no position.
    pub fills: Option<u32>,
    pub reflects: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Answer {
    pub room: u32,
    /// The listener that its images are for, among those that there are.
    pub listener: usize,
    images: Range<usize>,
}

/// What is known around one listener.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vantage {
    pub position: Vec3,
    pub room: u32,
    flood: Flood,
    mirrors: Mirrors,
}

/// One of the ways by which one listener hears one source.
#[derive(Clone, Debug)]
pub(super) struct Strand {
    /// Its place in `heard`.
    pair: usize,
    pub way: Way,
    pub course: Course,
    /// It goes straight through walls, which geometry may be a second picture of.
    pub is_through_walls: bool,
    rays: Range<usize>,
    /// The last of its rays are one to the source's centre, and two for each sample.
    is_sampled: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Inquiry {
    pub queries: Vec<Query>,
    pub rays: Vec<Ray>,
    /// The game will answer the rays too.
    pub asks_game: bool,
    pub units_per_metre: f32,
    /// For each listener that there is.
    pub vantages: Vec<Vantage>,
    pub(super) strands: Vec<Strand>,
    answers: Vec<Answer>,
    /// For each query, and within that each listener.
    heard: Vec<Heard>,
    images: Vec<Image>,
    crossings: Vec<Crossing>,
}

impl Inquiry {
    pub fn set_listeners(&mut self, listeners: impl Iterator<Item = Vec3> + Clone) {
        self.vantages.resize_with(listeners.clone().count(), Vantage::default);
        self.vantages.iter_mut().zip(listeners).for_each(|(it, place)| it.position = place);
    }

    /// Finds the ways and the images, and casts their rays at the world's geometry. Unless `anew`,
    /// it keeps what it knows around listeners that have barely moved.
    pub fn trace(&mut self, world: &World, anew: bool) {
        for Vantage { position, room, flood, mirrors } in &mut self.vantages {
            *room = world.locate(*position);
            let has_moved = flood.listener.distance(*position) > STALE_M || flood.room != *room;
            if anew || has_moved || flood.layout != world.layout {
                flood.run(world, *position, *room);
                mirrors.are_found = false;
            }
        }
        self.answers.clear();
        self.strands.clear();
        self.rays.clear();
        self.images.clear();
        for at in 0..self.queries.len() {
            let query = self.queries[at];
            let room = query.fills.unwrap_or_else(|| world.locate(query.position));
            for listener in 0..self.vantages.len() {
                self.plan(world, &query, room, listener, at * self.vantages.len() + listener);
            }
            let answer = self.reflect(world, &query, room);
            self.answers.push(answer);
        }
    }

    fn plan(&mut self, world: &World, query: &Query, room: u32, listener: usize, pair: usize) {
        let (vantage, first) = (&self.vantages[listener], self.strands.len());
        let (from, end) = (vantage.position, query.fills.is_none().then_some(query.position));
        let straight = Way::straight(from, end.unwrap_or(from));
        let strand = |way: Way| {
            let course = way.course(world, end.is_some());
            Strand { pair, way, course, is_through_walls: false, rays: 0..0, is_sampled: false }
        };
        if room == vantage.room {
            self.strands.push(strand(straight));
        } else {
            let entries = vantage.flood.best_into(room, end);
            let ways = entries.map(|entry| Way::new(world, (&vantage.flood, entry), from, end));
            self.strands.extend(ways.map(strand));
            if let Some(end) = end {
                let mut own = Strand { is_through_walls: true, ..strand(straight) };
                own.course.gains = world.through_rooms(from, end, &mut self.crossings);
                // In plain view through open portals, the straight line is one of the ways above.
                let is_seen =
                    |it: &Strand| it.course.gains.z > 0.999 * own.course.gains.z.max(0.99);
                if !self.strands[first..].iter().any(is_seen) {
                    self.strands.push(own);
                }
            }
        }
        if end.is_some() && (self.asks_game || world.has_solids()) {
            let level = |it: &Strand| it.course.gains.x / it.course.metres.max(0.5);
            let best = self.strands[first..].iter().map(level).fold(0.0, f32::max);
            for at in first..self.strands.len() {
                if level(&self.strands[at]) >= NEGLIGIBLE * best {
                    self.cast(world, at, query.radius_m);
                }
            }
        }
    }

    fn cast(&mut self, world: &World, strand: usize, radius_m: f32) {
        let Self { strands, rays, crossings, units_per_metre, asks_game, .. } = self;
        let (strand, first) = (&mut strands[strand], rays.len());
        let mut cast = |from: Vec3, to: Vec3, is_needed: bool| {
            let ends = [from, to];
            let gains = match is_needed {
                true => world.through_solids(ends[0], ends[1], crossings),
                false => Vec3::ONE,
            };
            rays.push(Ray { ends, gains, units_per_metre: *units_per_metre });
            gains
        };
        let mut last = None;
        for leg in strand.way.legs(world) {
            last =
                leg.map(|[from, to]| (from, to, cast(from, to.move_towards(from, SHORT_M), true)));
        }
        if let Some((from, centre, seen)) = last.filter(|_| radius_m > 0.0) {
            let toward = (centre - from).normalize_or(Vec3::X);
            let across = toward.cross(Vec3::Y).normalize_or(Vec3::X) * radius_m;
            let up = toward.cross(across);
            // Just off any floor or wall that it lies on.
            let core = centre + (Vec3::Y - toward) * 0.005;
            for [x, y] in disc() {
                let point = centre + across * x + up * y;
                let differs = cast(from, point, true) != seen;
                cast(point, core, differs || *asks_game);
            }
            strand.is_sampled = true;
        }
        strand.rays = first..rays.len();
    }

    fn reflect(&mut self, world: &World, query: &Query, room: u32) -> Answer {
        let first = self.images.len();
        let distance = |it: &Vantage| it.position.distance_squared(query.position);
        let hearers = self.vantages.iter_mut().enumerate();
        let hearers = hearers.filter(|(_, it)| query.reflects && it.room == room);
        let nearest = hearers.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        let listener = nearest.map_or(0, |(listener, Vantage { position, mirrors, .. })| {
            if !mirrors.are_found {
                mirrors.find(world, *position, room);
            }
            mirrors.images(world, room, [*position, query.position], &mut self.images);
            listener
        });
        Answer { room, listener, images: first..self.images.len() }
    }

    /// What geometry leaves of a strand.
    pub(super) fn unblocked_share(&self, strand: &Strand) -> Vec3 {
        let rays = &self.rays[strand.rays.clone()];
        let sampled = if strand.is_sampled { 1 + 2 * SAMPLES } else { 0 };
        let (legs, samples) = rays.split_at(rays.len() - sampled);
        let mut share: Vec3 = legs.iter().map(|ray| ray.gains).product();
        if let [centre, samples @ ..] = samples {
            // A part of the source that is walled off from its centre does not sound.
            let pairs = samples.as_chunks().0.iter();
            let seen =
                pairs.map(|[to, within]| if within.gains == Vec3::ONE { to } else { centre });
            share *= seen.map(|ray| ray.gains).sum::<Vec3>() / SAMPLES as f32;
        }
        share
    }

    /// A strand's gains in the end.
    pub(super) fn gains(&self, strand: &Strand) -> Vec3 {
        match strand.is_through_walls {
            true => strand.course.gains.min(self.unblocked_share(strand)),
            false => strand.course.gains * self.unblocked_share(strand),
        }
    }

    /// Sums each source's strands, once their rays have all been answered.
    pub fn sum_up(&mut self) {
        let (mut heard, listeners) = (std::mem::take(&mut self.heard), self.vantages.len());
        let silent = Heard { gain: 0.0, unblocked: 0.0, doorway: 0.0, ..Heard::PLAIN };
        heard.clear();
        heard.resize(self.queries.len() * listeners, silent);
        for strands in self.strands.chunk_by(|a, b| a.pair == b.pair) {
            let pair = strands[0].pair;
            let query = &self.queries[pair / listeners];
            let offset = query.position - self.vantages[pair % listeners].position;
            heard[pair] = self.sum(strands, query.fills.is_none().then_some(offset));
        }
        self.heard = heard;
    }

    /// Strands add in power, as they would arrive in open air. The loudest says where the sound is.
    fn sum(&self, strands: &[Strand], offset: Option<Vec3>) -> Heard {
        let nearness = |course: &Course| match offset {
            Some(_) => course.metres.max(0.5).recip(),
            None => course.doorway,
        };
        let (mut power, mut unblocked, mut total) = (Vec3::ZERO, 0.0, 0.0);
        let (mut arrival, mut metres, mut doorway, mut near) = (Vec3::ZERO, 0.0, 0.0, 0.0);
        for strand @ Strand { course, .. } in strands {
            let gains = self.gains(strand) * nearness(course);
            power += gains * gains;
            unblocked += (course.gains.x * nearness(course)).powi(2);
            let weight = (1e3 * gains.y + 1e-4).powi(4);
            (arrival, metres) =
                (arrival + course.arrival * weight, metres + course.metres * weight);
            doorway += course.doorway * weight * f32::from(!strand.is_through_walls);
            (near, total) = (near + nearness(course) * weight, total + weight);
        }
        let (near, arrival) = ((near / total).max(1e-9), arrival / total);
        let (gain, dullness) = fit((power.map(f32::sqrt) / near).min(Vec3::ONE));
        let heard =
            Heard { dullness, unblocked: (unblocked.sqrt() / near).min(1.0), ..Heard::PLAIN };
        match (offset, strands) {
            (Some(_), [only]) if only.way.portals().is_empty() && !only.is_through_walls => {
                let (gain, dullness) = fit(self.gains(only));
                Heard { gain, dullness, ..Heard::PLAIN }
            }
            (Some(offset), _) => Heard {
                turn: arrival - offset.normalize_or_zero(),
                gain,
                detour_m: (metres / total - offset.length()).max(0.0),
                doorway: doorway / total,
                ..heard
            },
            (None, _) => {
                Heard { turn: arrival, gain: gain * near, doorway: doorway / total, ..heard }
            }
        }
    }

    /// Each query, with its answer and how each listener hears it.
    pub fn results(&self) -> impl Iterator<Item = (&Query, &Answer, &[Heard])> {
        let heard = self.heard.chunks(self.vantages.len().max(1));
        self.queries.iter().zip(&self.answers).zip(heard).map(|((a, b), c)| (a, b, c))
    }

    pub fn images(&self, answer: &Answer) -> &[Image] {
        &self.images[answer.images.clone()]
    }
}

/// Points of a unit disc, spread evenly both across it and up it.
fn disc() -> impl Iterator<Item = [f32; 2]> {
    let even = |index: usize| (2 * (index % SAMPLES) + 1) as f32 / SAMPLES as f32 - 1.0;
    (0..SAMPLES)
        .map(move |at| [even(at), even(5 * at + 3)])
        .map(|[x, y]| [x, y * (1.0 - x * x).sqrt()])
}
