//! One command, from before its start to after its end.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use devkit_text::Text;

use super::baseline::Baseline;
use super::cache::{Cache, INDEX};
use super::compare::compare;
use super::covers::{Covers, is_git_settings};
use super::guarded::{Protection, PutBack};
use super::index::Index;
use super::overlap::EarlierVersions;
use super::run::{Before, Run};
use super::secrets;
use super::survey::{Earlier, Survey};
use crate::git;
use crate::journal::Position;
use crate::relative::RelPath;
use crate::workspace::Workspace;
use crate::write::{Change, Locks};

/// How often the root is surveyed, while tools keep writing, before the last pass is taken as it is.
const ATTEMPTS: usize = 4;
/// A larger file is not searched for secret values.
const MAX_SETTINGS_BYTES: u64 = 1 << 20;

/// The root as it was before a command.
pub struct CommandWatch {
    /// It keeps the settings and the links of that time, whatever the command does to them.
    workspace: Workspace,
    before: Before,
    /// The files to compare with, or why the command's changes cannot be recorded.
    index: Option<io::Result<Index>>,
    covers: Covers,
    secrets: Vec<RelPath>,
    run: Option<Run>,
    /// Another command was running when this one began.
    is_preceded: bool,
}

/// What a command has left.
#[derive(Debug, Default)]
pub struct CommandEffects {
    /// Its entry in the history.
    pub change: Option<Change>,
    /// The changes in which its work cannot be told from that of a command that ran at the same
    /// time. What either does goes into the entry of the next one to end.
    pub shared_changes: Vec<u64>,
    /// The paths that it has changed.
    pub paths: Vec<String>,
    /// Further files that it has changed, of which a version is too large or cannot be read, or which
    /// others have made or removed meanwhile.
    pub unrecorded: Vec<String>,
    /// Why none of its changes can be undone, if they were to be recorded.
    pub failure: Option<String>,
    /// The secret and protected files that it has changed.
    pub put_back: PutBack,
}

impl Workspace {
    /// Gets ready for a command. That its changes cannot be recorded is no error.
    pub fn watch_command(self, protection: Protection, records: bool) -> io::Result<CommandWatch> {
        self.waited.begin_write();
        self.finish_abandoned_commands();
        let records = records && self.settings().undo_mb > 0;
        let cache = self
            .prepared_cache()
            .and_then(|cache| Ok((cache.lock(&self)?, cache)));
        let copies = cache
            .as_ref()
            .ok()
            .filter(|_| records)
            .map(|(_, cache)| cache);
        // They are read first: a command that ends meanwhile may still have been seen at work.
        let running = cache.iter().find_map(|(_, cache)| Run::any_before(cache));
        let is_preceded = cache.iter().any(|(_, cache)| Run::any_unfinished(cache));
        let starts = copies.map_or_else(Vec::new, Run::starts);
        let (survey, position, index) = self.survey_before(copies)?;
        let mut guarded = self.save_guarded(&survey, protection)?;
        let covers = self.covers(&survey);
        if let Some(running) = running {
            guarded.inherit(running.guarded, &survey.secrets);
        }
        let before = Before {
            position,
            guarded,
            ignored: [survey.ignored, survey.unlisted].concat(),
            earlier_versions: match &index {
                Some(Ok(index)) => self.earlier_versions(starts, index),
                _ => EarlierVersions::default(),
            },
        };
        let has_index = matches!(index, Some(Ok(_)));
        let run = cache.and_then(|(_lock, cache)| Run::begin(&cache, &before, has_index));
        let (run, index) = match run {
            Ok(run) => (Some(run), index),
            // Without a run, another command could have the copies deleted.
            Err(cause) => (None, records.then_some(Err(cause))),
        };
        Ok(CommandWatch {
            workspace: self,
            before,
            index,
            covers,
            secrets: survey.secrets,
            run,
            is_preceded,
        })
    }

    /// What the commands with these `starts` have changed by the time of a later `index`.
    fn earlier_versions(&self, starts: Vec<(Position, Index)>, index: &Index) -> EarlierVersions {
        let baselines = starts.into_iter().filter_map(|(position, index)| {
            let records = self.journal().records_since(position).ok()?;
            Some(Baseline::new(index, records, EarlierVersions::default()))
        });
        // A file that others have rewritten differs whether or not the command has touched it.
        EarlierVersions::new(baselines.flat_map(Baseline::into_unrewritten), index)
    }

    /// Surveys the root at a known place in the history, and updates the `copies`. It locks no
    /// writer out, since the first time can take long.
    fn survey_before(
        &self,
        copies: Option<&Cache>,
    ) -> io::Result<(Survey, Position, Option<io::Result<Index>>)> {
        let Some(cache) = copies else {
            return Ok((self.survey(false, None)?, Position::default(), None));
        };
        let journal = self.journal();
        let mut index = if cache.is_empty() {
            Index::default()
        } else {
            Index::load(&cache.path(INDEX))
        };
        let mut is_saved = cache.path(INDEX).exists() && !index.0.is_empty();
        let mut attempts = 0;
        loop {
            attempts += 1;
            let position = journal.position().unwrap_or_default();
            let time = SystemTime::now();
            let mut survey = self.survey(true, None)?;
            let updated = match survey.failure.take() {
                Some(cause) => Err(io::Error::other(cause)),
                None => index.update(&self.disk, cache, &survey.entries, time),
            };
            is_saved &= matches!(updated, Ok(false));
            let is_quiet = !journal.is_busy() && journal.position().unwrap_or_default() == position;
            if is_quiet || updated.is_err() || attempts == ATTEMPTS {
                let saved = match updated {
                    Ok(_) if is_saved => Ok(()),
                    Ok(_) => index
                        .save(cache)
                        .and_then(|()| drop_unused_copies(cache, &index)),
                    Err(cause) => {
                        drop_unused_copies(cache, &Index::load(&cache.path(INDEX))).and(Err(cause))
                    }
                };
                return Ok((survey, position, Some(saved.map(|()| index))));
            }
        }
    }

    /// Takes the last steps for the commands of programs that were killed.
    pub(crate) fn finish_abandoned_commands(&self) {
        for run in self.cache().iter().flat_map(Run::abandoned) {
            let Ok((before, index, ended)) = run.read() else {
                continue;
            };
            let effects = self.after_command(&before, index.map(Ok), ended);
            tracing::warn!(
                change = effects.change.and_then(|change| change.number),
                put_back = effects.put_back.paths.len(),
                failure = effects.failure,
                "Devkit was killed during a command; what has changed since that began is recorded now"
            );
        }
    }

    fn after_command(
        &self,
        before: &Before,
        index: Option<io::Result<Index>>,
        ended: Option<SystemTime>,
    ) -> CommandEffects {
        let mut effects = CommandEffects::default();
        let mut locks = Locks::default();
        // No tool may write between the survey and the record, which would then hold its change.
        let index = index.map(|index| {
            let index = index?;
            locks.take_root(self).map_err(io::Error::other)?;
            let records = self.journal().records_since(before.position)?;
            let earlier_versions = before.earlier_versions.clone();
            Ok::<_, io::Error>(Baseline::new(index, records, earlier_versions))
        });
        let baseline = index.and_then(|index| {
            index
                .inspect_err(|cause| effects.failure = Some(cause.to_string()))
                .ok()
        });
        effects.shared_changes = baseline
            .iter()
            .flat_map(Baseline::changes_of_commands)
            .collect();
        let survey =
            match self.survey_after(before, baseline.as_ref(), ended, &mut effects.put_back) {
                Ok(survey) => survey,
                Err(cause) => {
                    effects.put_back.failure =
                        Some(format!("the root cannot be looked through: {cause}"));
                    effects.failure = baseline.map(|_| cause.to_string());
                    return effects;
                }
            };
        if let Some(baseline) = baseline
            && let Err(cause) = self.record_differences(&baseline, survey, &mut effects)
        {
            effects.failure = Some(cause.to_string());
        }
        drop(locks);
        if !effects.paths.is_empty() {
            self.journal().empty_trash();
        }
        effects
    }

    /// Puts the guarded files back, and surveys what is there then.
    fn survey_after(
        &self,
        before: &Before,
        baseline: Option<&Baseline>,
        ended: Option<SystemTime>,
        put_back: &mut PutBack,
    ) -> io::Result<Survey> {
        let earlier = Earlier {
            is_entry: &|path| baseline.is_some_and(|baseline| baseline.index.0.contains_key(path)),
            ignored: before.ignored.iter().collect(),
            guarded: before.guarded.entries.keys().collect(),
        };
        let mut survey = self.survey(baseline.is_some(), Some(&earlier))?;
        while self.open_closed_folders(&before.guarded, &survey) {
            survey = self.survey(baseline.is_some(), Some(&earlier))?;
        }
        *put_back = self.put_back(&before.guarded, &survey, ended);
        if put_back.paths.is_empty() || baseline.is_none() {
            Ok(survey)
        } else {
            self.survey(true, Some(&earlier))
        }
    }

    fn record_differences(
        &self,
        baseline: &Baseline,
        survey: Survey,
        effects: &mut CommandEffects,
    ) -> io::Result<()> {
        if let Some(cause) = survey.failure {
            return Err(io::Error::other(cause));
        }
        let cache = self.cache()?;
        let mut differences = compare(&self.disk, &cache, baseline, &survey)?;
        differences.unrecorded.sort();
        differences.unrecorded.dedup();
        effects.unrecorded = differences
            .unrecorded
            .iter()
            .map(ToString::to_string)
            .collect();
        effects.paths = differences.paths();
        if !effects.paths.is_empty() {
            effects.change = Some(self.record_command(&cache, &mut differences)?);
        }
        Ok(())
    }
}

impl CommandWatch {
    /// The root, with the settings that it had before the command.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// What is to be covered inside the root.
    pub fn covers(&self) -> &Covers {
        &self.covers
    }

    /// The folder in which Devkit keeps copies of files, of this root and of others.
    pub fn cache_folder(&self) -> Option<PathBuf> {
        self.workspace.caches()
    }

    /// The files outside the root that git needs to read: the user's settings, and the repository
    /// of a root that is a linked working tree or a submodule. Nothing is taken on the word of a
    /// file that commands can write, in the root or in the other `writable` paths.
    pub fn git_files(&self, writable: &[PathBuf]) -> Vec<PathBuf> {
        let root = self.workspace.host_path();
        let is_trusted = |path: &Path| {
            let places = path
                .ancestors()
                .filter_map(|place| place.canonicalize().ok());
            !places
                .into_iter()
                .any(|place| place == root || writable.contains(&place))
        };
        let mut files = git::user_files(is_trusted);
        files.extend(git::outside_repository(root).filter(|folder| is_trusted(folder)));
        files
    }

    /// The values that must not show in the output: those in the root's `.env` files, and the
    /// passwords in git's settings and in some other `settings` that the command may read.
    pub fn secret_values(&self, settings: &[PathBuf]) -> Vec<String> {
        let mut values = BTreeSet::new();
        let text_of = |path: &Path| {
            let is_small_file = path
                .metadata()
                .is_ok_and(|found| found.is_file() && found.len() <= MAX_SETTINGS_BYTES);
            Text::decode(std::fs::read(Some(path).filter(|_| is_small_file)?).ok()?)
        };
        for path in &self.secrets {
            let is_variables = path
                .name()
                .to_string_lossy()
                .to_ascii_lowercase()
                .starts_with(".env");
            let find = match (is_variables, is_git_settings(path)) {
                (true, _) => secrets::of_variables,
                (_, true) => secrets::of_settings,
                _ => continue,
            };
            if let Some(text) = text_of(&self.workspace.host_path().join(path.as_path())) {
                find(text.as_str(), &mut values);
            }
        }
        let files = settings.iter().map(|path| {
            if path.is_dir() {
                path.join("config")
            } else {
                path.clone()
            }
        });
        for text in files.filter_map(|path| text_of(&path)) {
            secrets::of_settings(text.as_str(), &mut values);
        }
        values.into_iter().collect()
    }

    /// A file that whoever supervises the command is to keep locked, shared, and to give the time
    /// at which the command's last process has ended.
    pub fn end_marker(&self) -> Option<&Path> {
        self.run.as_ref().map(Run::path)
    }

    /// Puts the guarded files back, and records the rest of what the command has changed. Called
    /// again, for processes that outlived the command, it only puts back.
    pub fn finish(&mut self) -> CommandEffects {
        let mut effects = self
            .workspace
            .after_command(&self.before, self.index.take(), None);
        self.run.iter().for_each(Run::release_index);
        if let Some(number) = effects.change.as_ref().and_then(|change| change.number)
            && self.has_had_company()
        {
            effects.shared_changes.push(number);
        }
        effects
    }

    fn has_had_company(&self) -> bool {
        let run = self.run.as_ref().zip(self.workspace.cache().ok());
        self.is_preceded || run.is_some_and(|(run, cache)| run.is_followed(&cache))
    }
}

fn drop_unused_copies(cache: &Cache, current: &Index) -> io::Result<()> {
    let of_runs = Run::indexes(cache);
    cache.keep_only(of_runs.iter().chain([current]).flat_map(Index::stamps))
}
