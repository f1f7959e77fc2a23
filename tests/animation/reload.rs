//! An edit of a controller shows in the characters that follow it.

use foley::animation::*;

use crate::support::*;

fn load(text: &str, model: &Model) -> Controller {
    Controller::from_bytes(text, model).unwrap()
}

fn playing(animation: &Animation, character: CharacterId) -> Vec<Playing> {
    let mut clips = Vec::new();
    animation.animator(character).unwrap().playing(&mut clips);
    clips
}

#[test]
fn an_edit_reaches_characters_with_added_layers_and_replaced_models_and_no_others() {
    let (model, reloaded, mut animation) = (humanoid(), humanoid(), Animation::new());
    let old = load(RULES, &model);
    let [plain, layered] = [(); 2].map(|()| animation.spawn(&old));
    let others = [load(RULES, &model), old.with_model(&humanoid()).unwrap()];
    let others = others.map(|controller| animation.spawn(controller));
    let extra = animation.add_layer(layered, Layer::new("extra").mask("head")).unwrap();
    let [idle, wave, jump] = ["idle", "wave", "jump"].map(|name| model.clip(name).unwrap());
    animation.play(layered, Play::new(jump).on(extra));
    animation.replace_model(&model, &reloaded).unwrap();
    animation.update(0.25);

    let edited = load(&RULES.replace("clip = \"idle\"", "clip = \"wave\""), &reloaded);
    let clips =
        |animation: &Animation, it| Vec::from_iter(playing(animation, it).iter().map(|it| it.clip));
    for (from, to, clip) in [(&old, &edited, wave), (&edited, &old, idle)] {
        animation.replace_controller(from, to);
        assert_eq!(
            (clips(&animation, plain), clips(&animation, layered)),
            (vec![clip], vec![clip, jump])
        );
        assert_eq!(others.map(|other| clips(&animation, other)), [[idle], [idle]]);
    }
    assert!((playing(&animation, layered)[1].playhead.as_f64() - 0.25).abs() < 1e-6);
    assert_eq!(animation.rejections().last(), None);
}

#[test]
fn an_added_layer_that_no_longer_fits_is_dropped_and_counted() {
    let (old, mut animation) = (Controller::from(&humanoid()), Animation::new());
    let hero = animation.spawn(&old);
    let extra = animation.add_layer(hero, Layer::new("extra").mask("head")).unwrap();
    animation.replace_controller(&old, &(&stick(&[])).into());
    let animator = animation.animator(hero).unwrap();
    assert_eq!((animator.layer_weight(extra), animator.model().clips().len()), (None, 0));
    assert!(animation.rejections().last().is_some());
}

#[test]
fn an_edited_weight_or_default_shows_unless_the_game_has_set_its_own() {
    let (model, mut animation) = (humanoid(), Animation::new());
    let mut old = load(RULES, &model);
    let (base, speed) = (old.layer("base").unwrap(), old.param::<f32>("speed").unwrap());
    let [left, steered] = [(); 2].map(|()| animation.spawn(&old));
    animation.set_layer_weight(steered, base, 1.0);
    animation.set_param(steered, speed, 0.0);
    for weight in [0.5, 0.0, 0.75] {
        animation.update(0.1);
        let text = RULES.replace("name = \"base\"", &format!("name = \"base\"\nweight = {weight}"));
        let new = load(&text.replace("damping", &format!("default = {weight}, damping")), &model);
        animation.replace_controller(&std::mem::replace(&mut old, new.clone()), &new);
        for (character, truth) in [(left, (weight, weight)), (steered, (1.0, 0.0))] {
            let animator = animation.animator(character).unwrap();
            assert_eq!(
                (animator.layer_weight(base).unwrap(), animator.param(speed).unwrap()),
                truth
            );
            let total: f32 = playing(&animation, character).iter().map(|clip| clip.weight).sum();
            assert!((total - truth.0).abs() < 1e-6);
        }
    }
    let before = playing(&animation, left)[0].playhead;
    animation.update(0.1);
    assert!(playing(&animation, left)[0].playhead > before);
}

#[test]
fn a_cause_names_the_same_transition_after_others_are_inserted_or_it_is_edited() {
    let (model, mut animation) = (humanoid(), Animation::new());
    let old = load(RULES, &model);
    let hero = animation.spawn(&old);
    animation.trigger(hero, old.trigger("jump").unwrap());
    animation.update(0.2);
    let saved = CharacterSnapshot::from_bytes(animation.save_character(hero).unwrap().to_bytes());
    let line = "{ from = \"move\", to = \"jump\", when = \"jump\", fade = 0.1 },";
    let (twin, other) =
        (line.replace("\"jump\", fade", "\"hit\", fade"), line.replace("jump", "roll"));
    for (lines, truth) in [
        (format!("{other} {twin} {line}"), Some("move -> jump when jump")),
        (format!("{other} {twin}"), Some("move -> jump when hit")),
        (other, None),
    ] {
        let new = load(&RULES.replace(line, &lines), &model);
        let (mut reloaded, mut restored) =
            (animation.animator(hero).unwrap().clone(), Animator::new(&new));
        reloaded.set_controller(&new);
        restored.restore(saved.as_ref().unwrap());
        for animator in [reloaded, restored] {
            let mut clips = Vec::new();
            animator.playing(&mut clips);
            let Cause::Transition(number) = clips[0].cause else { panic!("{clips:?}") };
            assert_eq!(new.describe_transition(number), truth);
        }
    }
}

#[test]
fn an_inertial_transition_goes_on_through_an_edit_and_ends_if_its_clip_has_gone() {
    let (a, b) = (slide("a", 1.0), slide("b", 4.0));
    let model = stick(&[a.clone(), b.clone()]);
    let mut animator = Animator::new(&model);
    animator.play(model.clip("a").unwrap());
    animator.advance(0.75);
    animator.play(Play::new(model.clip("b").unwrap()).inertial(1.0));
    animator.advance(0.2);
    let before = posed(&mut animator)[0].w_axis.x;
    assert!(before > 0.7);
    for (clips, x) in [(vec![b.clone(), a], before), (vec![b], 0.05)] {
        animator.set_controller(&stick(&clips));
        assert!((posed(&mut animator)[0].w_axis.x - x).abs() < 1e-4);
    }
}
