//! Whether the disease's effect differs between the two levels of a column.
//!
//! Expression is regressed on the product of group and level, beside each of them alone. Either may
//! vary within donors or between them.

use genesift_core::missing::is_unknown;
use itertools::Itertools;

use super::{
    Comparison, DesignError, Draft, EffectUnit, Placed, Question, Result, Unit, fewest_blocks,
};

pub(super) struct Interaction(Comparison);

impl Interaction {
    /// Gives each cell its level as its stage, 1 for the reference, and leaves out those without one.
    pub fn assign(draft: &mut Draft) -> Result<Option<Self>> {
        let Some(name) = &draft.params.interaction_key else { return Ok(None) };
        let column = draft.column("interaction_key", name)?;
        let reference = &draft.params.interaction_reference;
        let is_named = column.select("interaction_reference", reference, false)?;
        // The untreated are often labelled `None`.
        let is_known = Vec::from_iter(
            column.levels.iter().zip(&is_named).map(|(label, &named)| named || !is_unknown(label)),
        );
        draft.lose(format!("their '{name}' is missing"), |cell| {
            column.level(cell.row).is_none_or(|level| !is_known[level])
        });
        let mut levels =
            draft.cells.iter().filter_map(|cell| column.level(cell.row)).unique().collect_vec();
        let labels =
            |levels: &[usize]| levels.iter().map(|&at| column.levels[at].clone()).collect();
        if levels.len() != 2 {
            return Err(DesignError::NotTwoLevels {
                column: name.clone(),
                choices: labels(&levels),
            });
        }
        levels.sort_by_key(|&level| !is_named[level]);
        if let Some(label) = reference.clone().filter(|_| !is_named[levels[0]]) {
            return Err(DesignError::UnusedReference { label, choices: labels(&levels) });
        }
        let stage = |cell: &Placed| u16::from(column.level(cell.row) == Some(levels[0]));
        draft.cells.iter_mut().for_each(|cell| cell.stage = stage(cell));
        let (effect_unit, column, labels) =
            (EffectUnit::Interaction, name.clone(), labels(&levels));
        Ok(Some(Self(Comparison { effect_unit, column, labels, span: 1.0 })))
    }

    /// Gives the units their values. Refuses a design without replicates in each of its four groups.
    pub fn question(
        self,
        cells: &[Placed],
        units: &mut [Unit],
        is_exploratory: bool,
    ) -> Result<Question> {
        cells.iter().for_each(|cell| units[cell.unit as usize].is_reference = cell.stage == 1);
        units.iter_mut().for_each(|unit| unit.value = if unit.is_higher() { 0.25 } else { -0.25 });
        let (donors, group) = fewest_blocks(&*units, 4);
        if donors < 2 || is_exploratory {
            let (column, level) = (self.0.column, self.0.labels[1 - group / 2].clone());
            let donors = if is_exploratory { donors.min(1) } else { donors };
            return Err(DesignError::FewForInteraction {
                column,
                level,
                is_case: group % 2 == 1,
                donors,
            });
        }
        Ok(Question::Interaction(self.0))
    }
}
