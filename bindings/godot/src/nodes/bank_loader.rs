//! The node that puts a bank in use.

use foley::audio::BankId;
use foley::audio::bank::Bank;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::library::{self, Asset};
use crate::resources::{FoleyBank, path_of};
use crate::stage::{self, Stage};
use crate::{convert, log};

/// Lets a bank's events be played, for as long as this node is in the tree.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct FoleyBankLoader {
    /// The bank's TOML file.
    #[export]
    #[var(set)]
    bank: Option<Gd<FoleyBank>>,
    /// The language of dialogue and captions, such as `fr`. If it is empty, the bank's own is used.
    #[export]
    #[var(set)]
    language: GString,
    asset: Option<Asset<Bank>>,
    id: Option<BankId>,
    base: Base<Node>,
}

#[godot_api]
impl FoleyBankLoader {
    #[func]
    fn set_bank(&mut self, bank: Option<Gd<FoleyBank>>) {
        self.bank = bank;
        self.reload();
    }

    #[func]
    fn set_language(&mut self, language: GString) {
        self.language = language;
        self.reload();
    }

    /// What the editor warns of: the bank's first mistake, or its missing sounds.
    #[func]
    fn warnings(&self) -> PackedStringArray {
        library::look();
        convert::lines(match self.load().map(|asset| asset.get()) {
            None => vec!["Give it a bank: a TOML file of events.".into()],
            Some(Err(error)) => vec![error.to_string()],
            Some(Ok(bank)) => bank.warnings().iter().map(ToString::to_string).collect(),
        })
    }

    fn load(&self) -> Option<Asset<Bank>> {
        self.bank.is_some().then(|| library::bank(&path_of(&self.bank), &self.language.to_string()))
    }

    fn reload(&mut self) {
        if self.base().is_inside_tree() {
            stage::with(|stage| {
                self.asset = self.load();
                if self.asset.is_none() {
                    self.unload(stage);
                }
                self.refresh(stage);
            });
            self.base_mut().update_configuration_warnings();
        }
    }

    fn unload(&mut self, stage: &mut Stage) {
        self.asset = None;
        if let Some(id) = self.id.take() {
            stage.engine.audio_mut().remove_bank(id);
        }
    }

    pub fn refresh(&mut self, stage: &mut Stage) {
        let Some(bank) = self.asset.as_mut().and_then(Asset::fresh) else { return };
        bank.warnings().iter().for_each(log::complain);
        match self.id {
            Some(id) => stage.engine.audio_mut().replace_bank(id, &bank),
            None => self.id = Some(stage.engine.audio_mut().add_bank(&bank)),
        }
    }
}

#[godot_api]
impl INode for FoleyBankLoader {
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::ENTER_TREE {
            stage::with(|stage| stage.banks.insert(self.base().instance_id()));
            self.reload();
        } else if what == NodeNotification::EXIT_TREE {
            stage::with(|stage| {
                stage.banks.remove(&self.base().instance_id());
                self.unload(stage);
            });
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.warnings()
    }
}
