//! Compiles goals, montages and warps.

use super::compiler::{Compiler, MAX_ITEMS, MAX_PARTS, text_of};
use crate::Result;
use crate::animation::controller::actions::{GoalPlan, MontagePlan, SectionPlan, WarpPlan};
use crate::animation::controller::tables::{Montage, Tables, Warp};
use crate::animation::controller::text::Text;
use crate::animation::names::{Key, find_unique};

impl Compiler<'_> {
    pub(super) fn actions(&mut self, tables: &Tables) -> Result<()> {
        for (index, (name, goal)) in tables.goals.iter().enumerate() {
            let name = text_of(name);
            self.claim("goal", &name, &name.text, index, MAX_PARTS)?;
            let damping = self.ticks(&name, goal.damping)?;
            let (key, fade) =
                (Key::new(&name.text, index), self.ticks(&name, goal.fade.unwrap_or(0.2))?);
            self.graph.goals.push(GoalPlan { key, name: name.text, damping, fade });
        }
        tables
            .montages
            .iter()
            .try_for_each(|(name, montage)| self.montage(text_of(name), montage))?;
        tables.warps.iter().try_for_each(|(name, warp)| self.warp(&text_of(name), warp))
    }

    fn montage(&mut self, name: Text, montage: &Montage) -> Result<()> {
        let (index, first, layers) =
            (self.graph.montages.len(), self.graph.sections.len(), &self.graph.layers);
        let named = |slot: &Text| {
            self.at(slot, find_unique("layer", &slot.text, layers.iter().map(|it| &*it.name)))
        };
        let slot = montage.slot.as_ref().map(named).transpose()?.or(self.graph.top_slot());
        let layer = slot.filter(|slot| layers[*slot].first_state.is_none());
        self.check(&name, layer.is_some(), "needs a `slot`: a layer that has no states")?;
        self.check(&name, !montage.sections.is_empty(), "needs a section")?;
        let fade_in = montage.fade_in.unwrap_or(0.1);
        for section in &montage.sections {
            let (own, at) = (&section.name, self.graph.sections.len());
            let (path, clip) = (format!("{}/{}", name.text, own.text), self.clip(&section.clip)?);
            self.claim("section", own, &path, at, MAX_ITEMS)?;
            let length = self.model.clips()[clip].duration.as_f64();
            // A set's clip may be shorter, and a length typed to three places a little too long.
            let to = section.to.unwrap_or(length);
            let fits = to <= length + 1e-3 || !self.swaps.is_empty() && to.is_finite();
            let fits = fits && (0.0..=to.min(length) - 1e-3).contains(&section.from);
            self.check(own, fits, &format!("needs a `from` before its `to`, within {length} s"))?;
            let find = |next: &Text| {
                let names = montage.sections.iter().map(|section| &*section.name.text);
                self.at(next, find_unique("section", &next.text, names).map(|at| first + at))
            };
            let section = SectionPlan {
                key: Key::new(&path, at),
                path,
                montage: index,
                clip,
                from: section.from,
                to: to.min(length),
                next: section.next.as_ref().map(find).transpose()?,
                fade: self.ticks(own, section.fade.unwrap_or(fade_in))?,
            };
            self.graph.sections.push(section);
        }
        let montage = MontagePlan {
            key: Key::new(&name.text, index),
            layer: layer.unwrap_or_default(),
            fade_in: self.ticks(&name, fade_in)?,
            fade_out: self.ticks(&name, montage.fade_out.unwrap_or(0.2))?,
            first,
            name: name.text,
        };
        self.graph.montages.push(montage);
        Ok(())
    }

    fn warp(&mut self, name: &Text, warp: &Warp) -> Result<()> {
        let (id, goal) = (self.at(name, self.range(&name.text))?, self.goal(&warp.goal)?);
        for (index, clip) in self.model.clips().iter().enumerate() {
            for range in clip.ranges.iter().filter(|range| range.id == id) {
                self.check(
                    name,
                    self.graph.warps.len() < MAX_ITEMS,
                    "is past the limit of 4096 warps",
                )?;
                let Some(root) = clip.root.clone() else {
                    let problem = format!("needs `root_motion` in clip \"{}\"", clip.name());
                    return self.check(name, false, &problem);
                };
                let (from, to) = (range.time.as_f64(), range.end.unwrap_or_default().as_f64());
                self.graph.warps.push(WarpPlan {
                    clip: index,
                    range: id,
                    from,
                    to,
                    goal,
                    turns: warp.turn.unwrap_or(true),
                    rises: warp.height,
                    distances: WarpPlan::measure(&root, from, to),
                    root,
                });
            }
        }
        Ok(())
    }
}
