//! `model.safetensors`: the network as tensors, and the rest as JSON in the file's metadata.

use std::collections::HashMap;

use epiloom_ann::{Layer, Network, Shape};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::{Error, Model};

/// The version of the format that this build writes. It reads every version up to this one.
pub const MODEL_VERSION: u32 = 2;

/// The only key of the metadata. With one key, its order in the file cannot vary.
const KEY: &str = "epiloom";
const CHECKSUM: &str = "checksum";

#[derive(Serialize, Deserialize)]
struct Header<M> {
    version: u32,
    network: Option<Shape>,
    #[serde(flatten)]
    model: M,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Model {
    /// The bytes of the file. Equal models give equal bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.check()?;
        let network = self.segmenter.network.as_ref();
        let header =
            Header { version: MODEL_VERSION, network: network.map(|n| n.shape().clone()), model: self };
        let json = serde_json::to_string(&header).map_err(damaged)?;
        let mut tensors = Vec::new();
        for (i, Layer { weights, bias }) in network.map_or(&[][..], Network::layers).iter().enumerate() {
            let shapes = [vec![weights.len() / bias.len(), bias.len()], vec![bias.len()]];
            for ((name, values), shape) in tensor_names(i).into_iter().zip([weights, bias]).zip(shapes) {
                tensors.push((
                    name,
                    TensorView::new(Dtype::F32, shape, bytemuck::cast_slice(values)).map_err(damaged)?,
                ));
            }
        }
        let sum = checksum(&json, network).to_le_bytes();
        tensors
            .push((CHECKSUM.to_owned(), TensorView::new(Dtype::U8, vec![sum.len()], &sum).map_err(damaged)?));
        safetensors::serialize(tensors, Some(HashMap::from([(KEY.to_owned(), json)]))).map_err(damaged)
    }

    /// Reads the bytes of a file, refusing one that is newer or damaged.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let json = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY));
        let json = json.ok_or_else(|| Error::File("holds tensors, but not an epiloom model".into()))?;
        let Versioned { version } = serde_json::from_str(json).map_err(damaged)?;
        if version > MODEL_VERSION {
            let advice = format!("this epiloom reads up to version {MODEL_VERSION}, so upgrade it");
            return Err(Error::File(format!("is a model of format version {version}; {advice}")));
        }
        let Header::<Self> { network, mut model, .. } = serde_json::from_str(json).map_err(damaged)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(damaged)?;
        let data = |name: &str| tensors.tensor(name).map(|tensor| tensor.data()).map_err(damaged);
        let values = |name: &str| {
            data(name).map(|bytes| bytes.as_chunks().0.iter().map(|&b| f32::from_le_bytes(b)).collect())
        };
        if let Some(shape) = network {
            let layer =
                |[weights, bias]: [String; 2]| Ok(Layer { weights: values(&weights)?, bias: values(&bias)? });
            let layers =
                (0..=shape.hidden.len()).map(tensor_names).map(layer).collect::<Result<_, Error>>()?;
            model.segmenter.network = Some(Network::new(shape, layers).map_err(damaged)?);
        }
        if data(CHECKSUM)? != checksum(json, model.segmenter.network.as_ref()).to_le_bytes() {
            return Err(damaged("its checksum is wrong"));
        }
        model.check().map_err(damaged)?;
        Ok(model)
    }

    fn check(&self) -> Result<(), Error> {
        self.segmenter.check()?;
        let sizes = (self.segmenter.n_tracks(), self.segmenter.n_states());
        if (self.tracks.len(), self.states.len()) != sizes
            || self.window == 0
            || self.states.iter().any(|state| state.activities.len() != sizes.0)
        {
            return Err(Error::Invalid("it needs a window size, and a name for each track and state"));
        }
        Ok(())
    }
}

fn tensor_names(layer: usize) -> [String; 2] {
    ["weights", "bias"].map(|part| format!("network.{layer}.{part}"))
}

/// CRC-32 of the JSON, then of each layer's weights and bias.
fn checksum(json: &str, network: Option<&Network>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(json.as_bytes());
    for layer in network.map_or(&[][..], Network::layers) {
        hasher.update(bytemuck::cast_slice(&layer.weights));
        hasher.update(bytemuck::cast_slice(&layer.bias));
    }
    hasher.finalize()
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::File(format!("is damaged, or is not an epiloom model ({cause})"))
}
