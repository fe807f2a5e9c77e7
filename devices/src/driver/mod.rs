//! The virtual card behind TaPaSCo's driver calls, for host programs that know nothing of pqcha.
//!
//! A preloaded library turns the program's calls into requests on a socket. Registers and DMA buffers
//! are shared memory, and interrupts are the program's own eventfds.
//!
//! | Module | Job |
//! |---|---|
//! | `preload.c` | Runs inside the program, and sends its calls to the socket |
//! | `server`, `folder` | Starts and stops the card; the private folder of the library and the socket |
//! | `connection`, `message` | Answers the requests of one open file; their format on the socket |
//! | `watcher`, `dma` | Connects the PEs to their registers; the DMA engine |
//! | `board`, `status`, `region` | What all programs share; the card's description of itself; shared memory |
//!
//! Of this crate it may use only `card`.

mod board;
mod connection;
mod dma;
mod folder;
mod message;
mod region;
mod server;
mod status;
mod watcher;

pub use server::Driver;
