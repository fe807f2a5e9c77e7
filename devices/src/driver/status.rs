//! The status core: the protobuf message in which a TaPaSCo bitstream describes itself, and the
//! layout that it states.
//!
//! The message states no clock, since the card has none. It states no interrupts either, which keeps
//! 128 PEs within its size. libtapasco then numbers the interrupts as on every PCIe card.

use prost::Message;

/// The size of the address space that holds the message.
pub(super) const STATUS_BYTES: usize = 8192;

/// The size of the registers of each PE instance, and of the DMA engine.
pub(super) const REGISTER_BLOCK_BYTES: usize = 0x1000;

/// The DMA engine's place in the platform's address space. libtapasco takes 0 for no engine.
pub(super) const DMA_OFFSET: usize = REGISTER_BLOCK_BYTES;

/// The size of the platform's address space.
pub(super) const PLATFORM_BYTES: usize = DMA_OFFSET + REGISTER_BLOCK_BYTES;

// The numbers of the interrupts on a PCIe card.
pub(super) const DMA_READ_INTERRUPT: u32 = 0;
pub(super) const DMA_WRITE_INTERRUPT: u32 = 1;
pub(super) const FIRST_PE_INTERRUPT: u32 = 4;

/// What the card says of one PE instance.
pub(super) struct Entry {
    pub id: u32,
    pub name: String,
}

#[derive(Message)]
struct Status {
    /// The address space of the PEs.
    #[prost(message, tag = "2")]
    arch_base: Option<AddressSpace>,
    /// The address space of the platform.
    #[prost(message, tag = "3")]
    platform_base: Option<AddressSpace>,
    #[prost(message, repeated, tag = "4")]
    pes: Vec<Pe>,
    #[prost(message, repeated, tag = "5")]
    platform: Vec<Component>,
}

#[derive(Message)]
struct AddressSpace {
    #[prost(uint64, tag = "2")]
    size: u64,
}

/// One PE instance, and where its registers lie.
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

/// One part of the platform, and where its registers lie.
#[derive(Message)]
struct Component {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint64, tag = "2")]
    offset: u64,
    #[prost(uint64, tag = "3")]
    size: u64,
}

/// Encodes the message for a card with `instances`, whose registers follow one another in that order.
pub(super) fn encode(instances: &[Entry]) -> Vec<u8> {
    let size = REGISTER_BLOCK_BYTES as u64;
    let mut pes = Vec::new();
    for (index, instance) in instances.iter().enumerate() {
        let offset = size * index as u64;
        pes.push(Pe { name: full_name(&instance.name), id: instance.id, offset, size });
    }
    let dma_engine =
        Component { name: "PLATFORM_COMPONENT_DMA0".into(), offset: DMA_OFFSET as u64, size };
    let status = Status {
        arch_base: Some(AddressSpace { size: size * instances.len() as u64 }),
        platform_base: Some(AddressSpace { size: PLATFORM_BYTES as u64 }),
        pes,
        platform: vec![dma_engine],
    };
    status.encode_length_delimited_to_vec()
}

/// Completes `name` to `vendor:library:kernel:version`. A bare name gets what TaPaSCo gives an HLS
/// kernel of version 0.2.0, which is the name by which PQC-HA's runtime finds it.
fn full_name(name: &str) -> String {
    if name.contains(':') { name.into() } else { format!("esa.cs.tu-darmstadt.de:hls:{name}:0.2") }
}
