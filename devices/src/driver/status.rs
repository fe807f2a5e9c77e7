//! The status core: the protobuf message in which a TaPaSCo bitstream describes itself.
//!
//! It states no clock, since the card has none. It states no interrupts either, which keeps 128
//! PEs within its size; libtapasco then counts them as on every PCIe card.

use prost::Message;

pub(super) const STATUS_BYTES: usize = 8192;

/// Bytes of register space for each PE, and for the DMA engine.
pub(super) const STRIDE: usize = 0x1000;

/// libtapasco takes an offset of 0 for no DMA engine.
pub(super) const DMA_OFFSET: usize = STRIDE;

pub(super) const READ_INTERRUPT: u32 = 0;
pub(super) const WRITE_INTERRUPT: u32 = 1;
pub(super) const FIRST_PE_INTERRUPT: u32 = 4;

#[derive(Message)]
struct Status {
    #[prost(message, tag = "2")]
    arch_base: Option<Area>,
    #[prost(message, tag = "3")]
    platform_base: Option<Area>,
    #[prost(message, repeated, tag = "4")]
    pes: Vec<Pe>,
    #[prost(message, repeated, tag = "5")]
    platform: Vec<Component>,
}

#[derive(Message)]
struct Area {
    #[prost(uint64, tag = "2")]
    size: u64,
}

#[derive(Message)]
struct Pe {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint32, tag = "2")]
    id: u32,
    #[prost(uint64, tag = "3")]
    offset: u64,
    #[prost(uint64, tag = "4")]
    size: u64,
}

#[derive(Message)]
struct Component {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint64, tag = "2")]
    offset: u64,
    #[prost(uint64, tag = "3")]
    size: u64,
}

/// The content for instances with these ids and kernel names, in the order of their registers.
pub(super) fn encode<'a>(instances: impl Iterator<Item = (u32, &'a str)>) -> Vec<u8> {
    let (size, offset) = (STRIDE as u64, DMA_OFFSET as u64);
    let pe = |((id, name), index)| Pe { name: full_name(name), id, offset: size * index, size };
    let pes: Vec<_> = instances.zip(0u64..).map(pe).collect();
    let status = Status {
        arch_base: Some(Area { size: size * pes.len() as u64 }),
        platform_base: Some(Area { size: offset + size }),
        pes,
        platform: vec![Component { name: "PLATFORM_COMPONENT_DMA0".into(), offset, size }],
    };
    status.encode_length_delimited_to_vec()
}

/// `vendor:library:kernel:version`. A bare name gets what TaPaSCo gives an HLS kernel of version
/// 0.2.0, by which PQC-HA's runtime finds it.
fn full_name(name: &str) -> String {
    if name.contains(':') { name.into() } else { format!("esa.cs.tu-darmstadt.de:hls:{name}:0.2") }
}
