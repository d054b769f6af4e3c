//! Ligands and their receptors.

use genesift::signalling::{Pairs, Run, Signal, Signalling};

use super::{assert_near, of_type};
use crate::assert_has;
use crate::file::{Cell, File};

fn pairs(text: &str) -> Pairs {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Pairs::read(file.path()).unwrap()
}

#[test]
fn a_raised_ligand_is_found_from_its_sender_to_whoever_has_the_whole_receptor() {
    let (file, genes) = (File::null(), File::null().expressed());
    let [is_sender, lacks_subunit] = ["type_1", "type_3"].map(|name| of_type(&file, name));
    // Every type has these genes well enough, whatever else it has.
    let file = file
        .values(&genes[..8], |cell| cell.row % 2 == 0, |x| x + 1.0)
        .values(&genes[..1], |cell: Cell| cell.is_case && is_sender(cell), |x| 8.0 * x)
        .values(&genes[2..3], lacks_subunit, |_| 0.0);
    let run = Run::of_ranking(&file.run().ranking()).unwrap();
    let [raised, first, second, partner, a, b, ..] = &genes[..] else { unreachable!() };
    let rows = [
        format!("{raised},{first}_{second}"),
        format!("{a},{b}"),
        format!("{raised}_{partner},{b}"),
        format!("{raised},{second}_{first}"),
        format!("{a},unheard"),
    ];
    let text = format!("ligand,receptor\n{}", rows.join("\n"));
    let found = Signalling::new(&run, &pairs(&text)).unwrap();
    assert_eq!(found.pairs.len(), 3);
    assert_has(&found.findings.warnings[0], &["1 pairs name something that is no known gene"]);

    let names = |row: &Signal| row.cell_types.map(|at| &found.cell_types[at][..]);
    let of_pair = |pair| Vec::from_iter(found.rows.iter().filter(|row| row.pair == pair));
    assert_eq!([0, 1, 2].map(|pair| of_pair(pair).len()), [3 * 2, 3 * 3, 3 * 3]);
    assert!(of_pair(0).into_iter().all(|row| names(row)[1] != "type_3"));
    for row in &found.rows {
        let is_planted = row.pair != 1 && names(row)[0] == "type_1";
        assert_eq!(row.is_significant(), is_planted, "{row:?}");
        if is_planted {
            assert_near(Some(row.changes[0]), if row.pair == 0 { 3.0 } else { 1.5 }, 0.4);
        }
    }
    assert_has(&found.summary(), &["2 of 3 expressed pairs", "from type_1", "(up)"]);

    let subunits = rows[..3].iter().map(|row| format!("{a},{b},{row}\n"));
    let text =
        format!("ligand,receptor,ligand_complex,receptor_complex\n{}", String::from_iter(subunits));
    let again = Signalling::new(&run, &pairs(&text)).unwrap();
    assert_eq!(again.table().to_csv(), found.table().to_csv());
}
