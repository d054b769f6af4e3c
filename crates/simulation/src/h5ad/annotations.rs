//! obs, var and uns, in anndata's encodings.

use rust_hdf5::{H5Dataset, H5Group, H5Type, HBool, Result, VarLenUnicode};

use super::Contents;
use crate::table::cell_names;
use crate::{Column, Values};

const INDEX: &str = "_index";

pub(super) fn write(root: &H5Group, contents: &Contents) -> Result<()> {
    tag_group(root, "anndata", "0.1.0")?;
    data_frame(&root.create_group("obs")?, &cell_names(contents.cells), contents.obs)?;
    data_frame(&root.create_group("var")?, contents.genes, &[])?;

    let uns = root.create_group("uns")?;
    tag_group(&uns, "dict", "0.1.0")?;
    if let Some(truth) = contents.truth {
        let flag = uns.new_dataset::<HBool>().scalar().create("simulated")?;
        flag.write_raw(&[HBool(1)])?;
        tag_dataset(&flag, "numeric-scalar")?;
        let json = serde_json::to_string(truth).map_err(std::io::Error::from)?;
        tag_dataset(&uns.write_vlen_strings_nd("simulation_truth", &[&json], &[])?, "string")?;
    }
    Ok(())
}

pub(super) fn tag_group(group: &H5Group, encoding: &str, version: &str) -> Result<()> {
    group.set_attr_string("encoding-type", encoding)?;
    group.set_attr_string("encoding-version", version)
}

pub(super) fn tag_dataset(dataset: &H5Dataset, encoding: &str) -> Result<()> {
    for (name, value) in [("encoding-type", encoding), ("encoding-version", "0.2.0")] {
        dataset.new_attr::<VarLenUnicode>().shape(()).create(name)?.write_string(value)?;
    }
    Ok(())
}

pub(super) fn array<T: H5Type>(group: &H5Group, name: &str, values: &[T]) -> Result<H5Dataset> {
    let dataset = group.new_dataset::<T>().shape([values.len() as u64]).create(name)?;
    dataset.write_raw(values)?;
    Ok(dataset)
}

fn strings(group: &H5Group, name: &str, values: &[String]) -> Result<()> {
    let values: Vec<&str> = values.iter().map(String::as_str).collect();
    tag_dataset(&group.write_vlen_strings(name, &values)?, "string-array")
}

fn data_frame(group: &H5Group, index: &[String], columns: &[Column]) -> Result<()> {
    tag_group(group, "dataframe", "0.2.0")?;
    group.set_attr_string(INDEX, INDEX)?;
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    group.set_attr_string_array("column-order", &names)?;
    strings(group, INDEX, index)?;
    columns.iter().try_for_each(|Column { name, values }| match values {
        Values::Numbers(numbers) => tag_dataset(&array(group, name, numbers)?, "array"),
        Values::Labels { levels, codes } => categorical(&group.create_group(name)?, levels, codes),
    })
}

fn categorical(group: &H5Group, levels: &[String], codes: &[u32]) -> Result<()> {
    tag_group(group, "categorical", "0.2.0")?;
    group.set_attr_numeric("ordered", &HBool(0))?;
    strings(group, "categories", levels)?;
    let codes = if i8::try_from(levels.len()).is_ok() {
        array(group, "codes", &codes.iter().map(|&code| code as i8).collect::<Vec<_>>())?
    } else {
        array(group, "codes", &codes.iter().map(|&code| code as i32).collect::<Vec<_>>())?
    };
    tag_dataset(&codes, "array")
}
