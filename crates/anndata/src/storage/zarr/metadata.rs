//! An array's metadata, from either version's JSON.

use serde_json::Value;

use super::codecs::Codec;
use crate::{
    Error, Result,
    storage::{Element, NumberType, Outline},
};

pub struct Metadata {
    /// Its chunks are the innermost ones, if the array is sharded.
    pub outline: Outline,
    pub item: Item,
    pub big_endian: bool,
    pub column_major: bool,
    pub fill: Value,
    pub codecs: Vec<Codec>,
    /// The outermost first; a shard's chunks can be shards themselves.
    pub sharding: Vec<Sharding>,
    /// Whether a chunk's key starts with `c`, and what goes between its parts.
    key_is_prefixed: bool,
    key_separator: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Number(NumberType),
    /// Text of any length.
    Utf8,
    /// Text padded to this many bytes.
    Bytes(usize),
    Utf32(usize),
    Other,
}

pub struct Sharding {
    /// How many chunks a shard has along each axis.
    pub chunks: Vec<usize>,
    /// Whether the index lists them column by column.
    pub column_major: bool,
    /// What the shard went through as a whole.
    pub codecs: Vec<Codec>,
    pub index_is_first: bool,
    pub index_is_big_endian: bool,
    /// Checksums only, since an index has a fixed size.
    pub index_codecs: Vec<Codec>,
}

impl Item {
    /// The least that one element takes when decoded.
    pub fn width(self) -> usize {
        match self {
            Self::Number(number) => number.width(),
            Self::Bytes(width) | Self::Utf32(width) => width,
            Self::Utf8 | Self::Other => 4,
        }
    }

    /// From NumPy's notation without the byte order, such as `f4`.
    fn from_dtype(dtype: &str) -> Option<Self> {
        let (kind, size) = dtype.split_at_checked(1)?;
        let size = || size.parse::<u32>().ok().filter(|&size| size > 0).map(|size| size as usize);
        match kind {
            "b" => Some(Self::Number(NumberType::Bool)),
            "i" | "u" => NumberType::integer(size()?, kind == "i").map(Self::Number),
            "f" => NumberType::float(size()?).map(Self::Number),
            "S" => Some(Self::Bytes(size()?)),
            "U" => Some(Self::Utf32(4 * size()?)),
            "O" => Some(Self::Utf8),
            _ => None,
        }
    }

    fn from_data_type(data_type: &Value) -> Option<Self> {
        let name = data_type.as_str().or(data_type["name"].as_str())?;
        let length =
            data_type["configuration"]["length_bytes"].as_u64().filter(|&length| length > 0);
        let bytes = |prefix| Some(name.strip_prefix(prefix)?.parse::<usize>().ok()? / 8);
        match name {
            "bool" => Some(Self::Number(NumberType::Bool)),
            "string" => Some(Self::Utf8),
            "null_terminated_bytes" => Some(Self::Bytes(length? as usize)),
            "fixed_length_utf32" => Some(Self::Utf32(length? as usize)),
            _ if name.starts_with('f') => NumberType::float(bytes("float")?).map(Self::Number),
            _ if name.starts_with('u') => {
                NumberType::integer(bytes("uint")?, false).map(Self::Number)
            }
            _ => NumberType::integer(bytes("int")?, true).map(Self::Number),
        }
    }
}

impl Metadata {
    fn new(path: &str, json: &Value, chunk: &Value, item: Option<Item>) -> Result<Self> {
        let item = item.unwrap_or(Item::Other);
        let element = match item {
            Item::Number(number) => Element::Number(number),
            Item::Other => Element::Other,
            _ => Element::Text,
        };
        let (shape, chunk) = (sizes(path, &json["shape"])?, sizes(path, chunk)?);
        Ok(Self {
            outline: Outline { path: path.into(), shape, element, chunk: Some(chunk) },
            item,
            big_endian: false,
            column_major: false,
            fill: json["fill_value"].clone(),
            codecs: Vec::new(),
            sharding: Vec::new(),
            key_is_prefixed: false,
            key_separator: json["dimension_separator"].as_str().unwrap_or(".").into(),
        })
    }

    pub fn version_2(path: &str, json: &Value) -> Result<Self> {
        let dtype = json["dtype"].as_str().unwrap_or_default();
        let item = dtype.get(1..).and_then(Item::from_dtype);
        let mut metadata = Self::new(path, json, &json["chunks"], item)?;
        metadata.big_endian = dtype.starts_with('>');
        metadata.column_major = json["order"] == "F";
        for codec in list(&json["filters"]).iter().chain([&json["compressor"]]) {
            match codec["id"].as_str() {
                None | Some("vlen-utf8" | "vlen-bytes") => {}
                Some(name) => metadata.codecs.push(Codec::named(path, name, codec)?),
            }
        }
        Ok(metadata)
    }

    pub fn version_3(path: &str, json: &Value) -> Result<Self> {
        let (grid, keys) = (&json["chunk_grid"], &json["chunk_key_encoding"]);
        if grid["name"] != "regular" || !list(&json["storage_transformers"]).is_empty() {
            return Err(Error::unsupported(path, "has irregular or transformed chunks"));
        }
        let item = Item::from_data_type(&json["data_type"]);
        let mut metadata = Self::new(path, json, &grid["configuration"]["chunk_shape"], item)?;
        metadata.key_is_prefixed = name(keys) != "v2";
        let usual = if metadata.key_is_prefixed { "/" } else { "." };
        metadata.key_separator =
            keys["configuration"]["separator"].as_str().unwrap_or(usual).into();
        metadata.add_codecs(path, list(&json["codecs"]))?;
        Ok(metadata)
    }

    fn add_codecs(&mut self, path: &str, codecs: &[Value]) -> Result<()> {
        for (at, codec) in codecs.iter().enumerate() {
            let settings = &codec["configuration"];
            match name(codec) {
                "bytes" => self.big_endian = settings["endian"] == "big",
                "transpose" => self.column_major ^= sizes(path, &settings["order"])? == [1, 0],
                "vlen-utf8" | "vlen-bytes" => {}
                "sharding_indexed" => {
                    self.shard(path, settings, &codecs[at + 1..])?;
                    return self.add_codecs(path, list(&settings["codecs"]));
                }
                name => self.codecs.push(Codec::named(path, name, settings)?),
            }
        }
        Ok(())
    }

    /// Divides the chunks into smaller ones. `after` are the codecs that follow the sharding.
    fn shard(&mut self, path: &str, settings: &Value, after: &[Value]) -> Result<()> {
        let mut inner = sizes(path, &settings["chunk_shape"])?;
        if self.column_major {
            inner.reverse();
        }
        let outer = self.outline.chunk.replace(inner.clone()).unwrap_or_default();
        let divides = |(outer, inner): (&usize, &usize)| *outer > 0 && outer.is_multiple_of(*inner);
        if outer.len() != inner.len() || !outer.iter().zip(&inner).all(divides) {
            return Err(Error::damaged(path, "its chunks do not divide its shards"));
        }
        let named = |codecs: &[Value]| -> Result<Vec<Codec>> {
            codecs.iter().map(|one| Codec::named(path, name(one), &one["configuration"])).collect()
        };
        let is_checksum = |codec| name(codec).ends_with("crc32c");
        let (bytes, checksums) = match list(&settings["index_codecs"]) {
            [bytes, rest @ ..] if name(bytes) == "bytes" && rest.iter().all(is_checksum) => {
                (bytes, rest)
            }
            _ => return Err(Error::unsupported(path, "has an unusual shard index")),
        };
        self.sharding.push(Sharding {
            chunks: outer.iter().zip(&inner).map(|(outer, inner)| outer / inner).collect(),
            column_major: self.column_major,
            codecs: named(after)?,
            index_is_first: settings["index_location"] == "start",
            index_is_big_endian: bytes["configuration"]["endian"] == "big",
            index_codecs: named(checksums)?,
        });
        Ok(())
    }

    /// The file of the chunk, or of the outermost shard, at `position`.
    pub fn key(&self, position: &[usize]) -> String {
        let prefix = self.key_is_prefixed.then(|| "c".to_owned());
        let parts: Vec<_> =
            prefix.into_iter().chain(position.iter().map(usize::to_string)).collect();
        let name = if parts.is_empty() { "0".into() } else { parts.join(&self.key_separator) };
        format!("{}/{name}", self.outline.path)
    }

    /// The element that fills an unwritten chunk, in little-endian order, if it is a valid one.
    pub fn fill_element(&self, number: NumberType) -> Option<Vec<u8>> {
        let value = match &self.fill {
            Value::Bool(flag) => f64::from(*flag),
            // NaN and the infinities are spelled out, and other text is the bits in hexadecimal.
            Value::String(text) => match text.strip_prefix("0x") {
                Some(digits) => {
                    let bits = u64::from_str_radix(digits, 16).ok()?;
                    return Some(bits.to_le_bytes()[..number.width()].to_vec());
                }
                None => text.parse().ok()?,
            },
            other => other.as_f64().unwrap_or(0.0),
        };
        Some(match number {
            NumberType::F16 => half::f16::from_f64(value).to_le_bytes().into(),
            NumberType::F32 => (value as f32).to_le_bytes().into(),
            NumberType::F64 => value.to_le_bytes().into(),
            integer => (value as i128).to_le_bytes()[..integer.width()].to_vec(),
        })
    }
}

fn list(json: &Value) -> &[Value] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn name(json: &Value) -> &str {
    json.as_str().or(json["name"].as_str()).unwrap_or_default()
}

fn sizes(path: &str, json: &Value) -> Result<Vec<usize>> {
    let size = |size: &Value| size.as_u64()?.try_into().ok();
    let sizes = json.as_array().and_then(|sizes| sizes.iter().map(size).collect());
    sizes.ok_or_else(|| Error::damaged(path, "its metadata gives no valid shape"))
}
