//! An array's metadata, from either version's JSON.

use serde_json::Value;

use super::codecs::Codec;
use crate::{
    Error, Result,
    storage::{Element, NumberType, Outline},
};

pub struct Metadata {
    /// Its chunks are the inner ones, if the array is sharded.
    pub outline: Outline,
    pub item: Item,
    pub big_endian: bool,
    pub column_major: bool,
    pub fill: Value,
    pub codecs: Vec<Codec>,
    pub sharding: Option<Sharding>,
    /// Whether a chunk's key starts with `c`, and what goes between its parts.
    pub key_is_prefixed: bool,
    pub key_separator: String,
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
    pub index_is_first: bool,
    pub index_has_checksum: bool,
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
            sharding: None,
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
        let mut codecs = list(&json["codecs"]);
        if let [only] = codecs
            && name(only) == "sharding_indexed"
        {
            metadata.shard(&only["configuration"])?;
            codecs = list(&only["configuration"]["codecs"]);
        }
        for codec in codecs {
            let settings = &codec["configuration"];
            match name(codec) {
                "bytes" => metadata.big_endian = settings["endian"] == "big",
                "transpose" => metadata.column_major ^= sizes(path, &settings["order"])? == [1, 0],
                "vlen-utf8" => {}
                name => metadata.codecs.push(Codec::named(path, name, settings)?),
            }
        }
        Ok(metadata)
    }

    fn shard(&mut self, settings: &Value) -> Result<()> {
        let path = &self.outline.path;
        let inner = sizes(path, &settings["chunk_shape"])?;
        let outer = self.outline.chunk.replace(inner.clone()).unwrap_or_default();
        let divides = |(outer, inner): (&usize, &usize)| *outer > 0 && outer.is_multiple_of(*inner);
        if outer.len() != inner.len() || !outer.iter().zip(&inner).all(divides) {
            return Err(Error::damaged(path, "its chunks do not divide its shards"));
        }
        let index_has_checksum = match list(&settings["index_codecs"]) {
            [bytes] if name(bytes) == "bytes" => false,
            [bytes, checksum] if (name(bytes), name(checksum)) == ("bytes", "crc32c") => true,
            _ => return Err(Error::unsupported(path, "has an unusual shard index")),
        };
        self.sharding = Some(Sharding {
            chunks: outer.iter().zip(&inner).map(|(outer, inner)| outer / inner).collect(),
            index_is_first: settings["index_location"] == "start",
            index_has_checksum,
        });
        Ok(())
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
