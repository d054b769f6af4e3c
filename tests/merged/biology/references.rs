//! Each analysis against the field's own, on real data.

use std::collections::HashMap;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use genesift::anndata::AnnData;
use genesift::core::genes::lookup;
use genesift::signalling::{self, Pairs, Signalling};
use genesift::workflows::cohort::Stratum;
use genesift_testdata::shared;
use serde_json::json;

use super::{LARGE_COHORT, antibodies, interferon, large_cohort, real, share};

/// A change, its p-value and its FDR.
type Outcome = [f64; 3];

/// Runs a script beside the `files`. It prints a line for each test: a name, then numbers, by tabs.
fn in_r(script: &str, files: &[(&str, String)]) -> HashMap<String, Vec<f64>> {
    let folder = tempfile::tempdir().unwrap();
    let start = "suppressMessages(library(limma))\n\
                 show <- function(x) write.table(x, sep = '\\t', quote = FALSE, col.names = FALSE)\n";
    std::fs::write(folder.path().join("script.R"), [start, script].concat()).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let r = Command::new("Rscript").arg("script.R").current_dir(&folder).output();
    let r = r.expect("this test needs R with limma and edgeR");
    assert!(r.status.success(), "{}", String::from_utf8_lossy(&r.stderr));
    let row = |line: &str| {
        let (name, numbers) = line.split_once('\t').unwrap();
        (name.into(), numbers.split('\t').map(|one| one.parse().unwrap_or(f64::NAN)).collect())
    };
    String::from_utf8(r.stdout).unwrap().lines().map(row).collect()
}

fn correlation(pairs: impl Iterator<Item = [f64; 2]> + Clone) -> f64 {
    let mean = |of: &dyn Fn([f64; 2]) -> f64| {
        pairs.clone().map(of).sum::<f64>() / pairs.clone().count() as f64
    };
    let (x, y) = (mean(&|one| one[0]), mean(&|one| one[1]));
    let spreads = mean(&|one| (one[0] - x).powi(2)) * mean(&|one| (one[1] - y).powi(2));
    mean(&|one| (one[0] - x) * (one[1] - y)) / spreads.sqrt()
}

/// Of ours and theirs: how the signed evidence correlates, how many they find at this FDR, and the
/// share of those that we find the same way at 0.05.
fn agreement(both: &[[Outcome; 2]], level: f64) -> (f64, usize, f64) {
    let evidence = |[change, p_value, _]: Outcome| (-p_value.ln()).sqrt().copysign(change);
    let theirs = both.iter().filter(|[_, theirs]| theirs[2] <= level);
    let ours = theirs.clone().filter(|[ours, theirs]| ours[2] <= 0.05 && ours[0] * theirs[0] > 0.0);
    let (count, alike) = (theirs.count(), correlation(both.iter().map(|one| one.map(evidence))));
    let found = (alike, count, ours.count() as f64 / count as f64);
    println!("of {} tests: {found:.3?}", both.len());
    found
}

/// Each cell's donor, group, batch and type, by tabs.
fn cells(data: &AnnData) -> Vec<String> {
    let columns = ["Donor", "cond_group", "Batch", "mergedcelltype"]
        .map(|name| data.obs().column(name).unwrap().labels());
    let cell =
        |row| columns.each_ref().map(|own| &own.levels[own.codes[row] as usize][..]).join("\t");
    (0..data.obs().rows()).map(cell).collect()
}

#[test]
#[ignore = "needs the cohort that scripts/test fetches, and R with limma"]
fn abundance_agrees_with_propellers_recipe() {
    let script = "
        cells <- read.delim('cells.tsv', header = FALSE, col.names = c('donor', 'group', 'batch', 'type'))
        counts <- unclass(table(cells$type, cells$donor))
        donors <- cells[match(colnames(counts), cells$donor), ]
        logits <- qlogis(prop.table(counts + 0.5, 2))
        logits[t(apply(counts, 1, function(own) ave(own, donors$batch, FUN = sum))) == 0] <- NA
        fit <- eBayes(lmFit(logits, model.matrix(~ group + batch, donors)))
        show(topTable(fit, 2, Inf)[c('logFC', 'P.Value', 'adj.P.Val')])";
    let cells = cells(&AnnData::open(LARGE_COHORT).unwrap());
    let (theirs, ranking) =
        (in_r(script, &[("cells.tsv", cells.join("\n"))]), large_cohort().ranking());
    let both = Vec::from_iter(theirs.iter().map(|(name, theirs)| {
        let effect = &share(&ranking, name).effect;
        let (change, test) = (effect.log2_fold_change.unwrap().into(), effect.test.unwrap());
        assert!(theirs[2] > 0.1 || (test.p_value <= 0.05 && change * theirs[0] > 0.0), "{name}");
        [[change, test.p_value, test.fdr], [theirs[0], theirs[1], theirs[2]]]
    }));
    let (alike, found, _) = agreement(&both, 0.1);
    assert!(both.len() == 17 && alike >= 0.9 && found >= 2);
    for name in ["Plasmablast", "Platelet"] {
        let effect = &share(&ranking, name).effect;
        assert!(effect.log2_fold_change > Some(0.5) && effect.test.unwrap().fdr <= 0.1);
    }
}

#[test]
#[ignore = "needs the cohort that scripts/test fetches, and R with limma"]
fn proteins_agree_with_limma_on_centred_log_ratios() {
    let script = "
        all <- read.delim('sums.tsv', check.names = FALSE)
        all <- all[all$cells >= 5, ]
        found <- do.call(rbind, lapply(split(all, all$type), function(own) {
            if (min(table(factor(own$group, unique(all$group)))) < 3) return(NULL)
            logs <- log2(as.matrix(own[-(1:5)]) + 1)
            design <- model.matrix(if (length(unique(own$batch)) > 1) ~ group + batch else ~ group, own)
            fit <- eBayes(lmFit(t(logs - rowMeans(logs)), design), trend = TRUE)
            topTable(fit, 2, Inf)[c('logFC', 'P.Value')]
        }))
        show(cbind(found, p.adjust(found$P.Value, 'BH')))";
    let data = AnnData::open(LARGE_COHORT).unwrap();
    let panel = data.antibodies(&data.matrix("X").unwrap()).unwrap().unwrap();
    let (cells, width) = (cells(&data), panel.names.len());
    let mut samples = cells.clone();
    samples.sort();
    samples.dedup();
    let sample_of = Vec::from_iter(cells.iter().map(|cell| samples.binary_search(cell).unwrap()));
    let sums = Vec::from_iter((0..samples.len() * width).map(|_| AtomicU32::new(0)));
    let add = |row: usize, at, count| {
        _ = AtomicU32::fetch_add(
            &sums[sample_of[row] * width + at],
            count as u32,
            Ordering::Relaxed,
        )
    };
    panel.read(add).unwrap();
    let mut sizes = vec![0; samples.len()];
    sample_of.iter().for_each(|&sample| sizes[sample] += 1);
    let mut text = format!("donor\tgroup\tbatch\ttype\tcells\t{}\n", panel.names.join("\t"));
    for ((sample, size), sums) in samples.iter().zip(sizes).zip(sums.chunks(width)) {
        let sums = String::from_iter(sums.iter().map(|sum| format!("\t{sum:?}")));
        text += &format!("{sample}\t{size}{sums}\n");
    }

    let (theirs, ranking) = (in_r(script, &[("sums.tsv", text)]), large_cohort().ranking());
    let both = Vec::from_iter(antibodies(&ranking).iter().filter_map(|row| {
        let (theirs, test) =
            (theirs.get(&format!("{}.{}", row.cell_type, row.name))?, row.effect.test?);
        let ours = [row.effect.log2_fold_change?.into(), test.p_value, test.fdr];
        Some([ours, [theirs[0], theirs[1], theirs[2]]])
    }));
    let (alike, found, confirmed) = agreement(&both, 0.01);
    let clear = both.iter().filter(|[_, theirs]| theirs[2] <= 0.01);
    let ratio = clear.map(|[ours, theirs]| ours[0] / theirs[0]).sum::<f64>() / found as f64;
    println!("fold changes are {ratio:.2} times theirs");
    assert!(width == 192 && both.len() > 2000 && alike >= 0.9 && found >= 20 && confirmed >= 0.8);
    assert!((0.85..=1.15).contains(&ratio));
}

#[test]
#[ignore = "needs ../shared/data, and R with limma and edgeR"]
fn pathways_agree_with_camera_and_fry() {
    let script = "
        suppressMessages(library(edgeR))
        counts <- as.matrix(read.delim('counts.tsv', row.names = 1))
        design <- model.matrix(~ startsWith(colnames(counts), 'true'))
        y <- voom(calcNormFactors(DGEList(counts[filterByExpr(counts, design), ])), design)
        lines <- strsplit(readLines('sets.tsv'), '\t')
        sets <- setNames(lapply(lines, `[`, -1), sapply(lines, `[`, 1))
        rows <- match(unlist(sets), rownames(y))
        sets <- split(rows[!is.na(rows)], rep(names(sets), lengths(sets))[!is.na(rows)])
        sets <- sets[lengths(sets) >= 10]
        found <- camera(y, sets, design, inter.gene.cor = NA, sort = FALSE)
        own <- fry(y, sets, design, sort = 'none')$PValue
        show(with(found, data.frame(ifelse(Direction == 'Up', 1, -1), PValue, PValue, own, row.names = names(sets))))";
    let run = real(&shared("indications/covid19_bulk.h5ad"), json!({"covariate_keys": []}));
    let (ranking, cohort) = (run.ranking(), &run.cohort);
    let (members, all) = (&cohort.tissue.members, &ranking.biology.pathways);
    let groups = members.iter().map(|one| format!("\t{}", cohort.design.units[one.unit].is_case));
    let mut counts = format!("gene{}\n", String::from_iter(groups));
    for (at, gene) in cohort.genes.iter().enumerate() {
        let own = members.iter().map(|one| format!("\t{}", one.totals.get(at)));
        counts += &format!("{}{}\n", gene.symbol(), String::from_iter(own));
    }
    let sets = all.sets.iter().enumerate().step_by(5).map(|(at, set)| {
        let genes = set.members.iter().map(|one| cohort.genes[usize::from(one.0)].symbol());
        format!("{at}\t{}\n", Vec::from_iter(genes).join("\t"))
    });
    let theirs = in_r(script, &[("counts.tsv", counts), ("sets.tsv", sets.collect())]);

    let rows = all.rows.iter().filter_map(|row| Some((row, theirs.get(&row.set.to_string())?)));
    let both = Vec::from_iter(rows.clone().map(|(row, theirs)| {
        let ours = [row.score.into(), row.p_value.unwrap(), row.fdr.unwrap()];
        [ours, [theirs[0], theirs[1], theirs[2]]]
    }));
    // camera has no set at FDR 0.05 here, so its p-value stands in for that.
    let (alike, found, confirmed) = agreement(&both, 0.01);
    let ours = Vec::from_iter(rows.filter(|one| one.0.is_significant()));
    let by_fry = ours.iter().filter(|one| one.1[3] <= 0.05).count();
    println!("fry confirms {by_fry} of {}", ours.len());
    assert!(alike >= 0.8 && found >= 5 && confirmed >= 0.8 && 10 * by_fry >= 9 * ours.len());
}

#[test]
#[ignore = "needs ../shared/data"]
fn interferon_leads_its_study_and_signals_agree_with_the_pseudobulks() {
    let run = interferon(json!({}));
    let (ranking, cohort) = (run.ranking(), &run.cohort);
    let all = &ranking.biology.pathways;
    for (at, cell_type) in all.cell_types.iter().enumerate() {
        let best = all.rows.iter().find(|row| row.cell_type == at).unwrap();
        let name = all.sets[best.set].name.to_lowercase();
        let is_response = name.contains("interferon") || name.contains("virus");
        assert!(is_response && best.is_significant() && best.score > 0.0, "{cell_type}: {name}");
    }
    assert!(ranking.record.gene_sets[0].name.to_lowercase().contains("interferon"));

    // For each donor, the change in the mean log2 CPM of some subunits.
    let changes = |name: &str, stratum: &Stratum| -> Vec<Option<f64>> {
        let place = |name| cohort.genes.binary_search(&lookup(name).unwrap()).unwrap();
        let genes = Vec::from_iter(name.split('_').map(place));
        let mut levels = vec![[None; 2]; cohort.design.donors()];
        for member in &stratum.members {
            let (unit, library) =
                (&cohort.design.units[member.unit], member.totals.library() as f64);
            let logs =
                genes.iter().map(|&at| ((member.totals.get(at) as f64 + 0.5) / library).log2());
            levels[unit.donor][usize::from(unit.is_case)] =
                Some(logs.sum::<f64>() / genes.len() as f64);
        }
        levels.into_iter().map(|[control, case]| Some(case? - control?)).collect()
    };
    let found = signalling::Run::of_ranking(&ranking).unwrap();
    let found = Signalling::new(&found, &Pairs::built_in()).unwrap();
    let mut known = HashMap::new();
    let (mut both, mut confirmed) = (Vec::new(), Vec::new());
    for row in &found.rows {
        let [ligand, receptor] = [0, 1].map(|side| {
            let (name, own) =
                (&found.pairs[row.pair][side], &found.cell_types[row.cell_types[side]]);
            let stratum = cohort.cell_types.iter().find(|one| one.name == *own).unwrap();
            known.entry((name, own)).or_insert_with(|| changes(name, stratum)).clone()
        });
        let sums =
            Vec::from_iter(ligand.into_iter().zip(receptor).filter_map(|(a, b)| Some(a? + b?)));
        let (count, change) = (sums.len() as f64, f64::from(row.log2_fold_change()));
        let mean = sums.iter().sum::<f64>() / count;
        let variance = sums.iter().map(|one| (one - mean).powi(2)).sum::<f64>() / (count - 1.0);
        both.push([change, mean]);
        // The paired t-test's two-sided 5% for eight donors.
        let is_clear = mean * change.signum() / (variance / count).sqrt() >= 2.365;
        confirmed.extend(row.is_significant().then_some(is_clear));
    }
    let (alike, clear) =
        (correlation(both.iter().copied()), confirmed.iter().filter(|x| **x).count());
    println!(
        "{} signals correlate by {alike:.3}; {clear} of {} confirmed",
        both.len(),
        confirmed.len()
    );
    assert!(alike >= 0.9 && confirmed.len() >= 50 && 10 * clear >= 9 * confirmed.len());
}
