//! The Rust names that must stay: all that the rustdoc of `pqcha_runtime` shows, and a few of other crates.
//!
//! Most of this file is checked by the compiler. Its functions are never called, and use each item,
//! method, field, variant and trait as a program of the release's time could.
#![allow(dead_code, reason = "it is enough that these functions build")]
#![allow(clippy::type_complexity, reason = "the signatures are spelled out on purpose")]

use std::error::Error as StdError;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::{NonZeroU8, NonZeroU16, NonZeroUsize};
use std::ops::{AddAssign, DerefMut};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::{StreamExt, stream};
use pqcha_devices::{DeviceName, Target};
use pqcha_kat::{Plan, Summary, Verdict};
use pqcha_kernels::Kernel;
use pqcha_runtime::spec::{
    self, Argument, Buffer, ByteOrder, Function, Kind, Meaning, PeSpec, Size,
};
use pqcha_runtime::tapasco::{Card, CardInfo, EMULATED_VENDOR, Library};
use pqcha_runtime::{
    Backend, Breach, BusCounts, Bytes, Call, Calling, Cancel, Completed, Cost, Cycles, DILITHIUM_2,
    DILITHIUM_3, DILITHIUM_5, Device, DeviceInfo, Dsa, DsaScheme, Error, Executor, Extent, Family,
    Framing, HardwareFault, Instance, KYBER_512, KYBER_768, KYBER_1024, Kem, KemScheme, ML_DSA_44,
    ML_DSA_65, ML_DSA_87, ML_KEM_512, ML_KEM_768, ML_KEM_1024, Misconduct, Op, Options, PeInfo,
    Pipeline, Refusal, RegisterWrite, Reply, Request, Scheme, Secret, Transfer, UnknownName,
    builtin_pes,
};

/// Builds only if each of the types has all the traits.
macro_rules! have_traits {
    ([$($type:ty),+ $(,)?]: $($bounds:tt)+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

fn traits() {
    have_traits!([Executor, Pipeline, Card, Library]: Send + Sync);
    have_traits!([Call<'static>, Completed, Cancel, Options]: Clone + Debug + Send + Sync);
    have_traits!([DeviceInfo]: Clone + Debug + PartialEq + Send + Sync);
    have_traits!([
        Argument, Buffer, Bytes, CardInfo, Error, Extent, Framing, Function, HardwareFault, Kind,
        Meaning, PeInfo, PeSpec, Reply, Request, Secret<32>, Size, UnknownName,
    ]: Clone + Debug + Eq + Send + Sync);
    have_traits!([
        Breach, BusCounts, ByteOrder, Calling, Cost, Cycles, Family, Misconduct, Op, Refusal,
        RegisterWrite, Scheme, Transfer, KemScheme<800, 1632, 768>, DsaScheme<1312, 2560, 2420>,
        DeviceName, Verdict,
    ]: Copy + Debug + Eq + Send + Sync);
    have_traits!([
        BusCounts, ByteOrder, Bytes, Call<'static>, Calling, Cancel, Cost, Cycles, Options, Transfer,
        DeviceName, Plan,
    ]: Default);
    have_traits!([Calling, HardwareFault, Op, Scheme, Transfer, DeviceName]: Display);
    have_traits!([Error, Misconduct, Refusal, UnknownName]: StdError);
    have_traits!([Family, Op, Scheme]: Hash);
    have_traits!([Op, Scheme, Verdict]: Ord);
    have_traits!([Op, Scheme]: FromStr<Err = UnknownName>);
    have_traits!([DeviceName]: FromStr);
    have_traits!([BusCounts]: AddAssign);
    have_traits!([Error]: From<Refusal>);
    have_traits!([Bytes]: AsRef<[u8]> + DerefMut<Target = [u8]>);
    have_traits!([Bytes]: From<Vec<u8>> + From<&'static [u8]> + From<&'static [u8; 4]>);
    have_traits!([Executor, pqcha_software::Model]: Backend);
    have_traits!([Card]: Device);
}

fn bytes_and_secrets() {
    let _: fn(usize) -> Bytes = Bytes::zeroed;
    let _: fn(&[&[u8]]) -> Bytes = Bytes::concat;
    let _: fn(&[u8; 32]) -> Secret<32> = Secret::new;
    let _: fn(&Secret<32>) -> &[u8] = Secret::expose;
    let _: Result<Secret<32>, String> = Secret::try_fill(|_: &mut [u8]| Ok(()));
}

fn schemes_and_operations() {
    const _: &[Scheme] = Scheme::ALL;
    const _: &str = Scheme::Kyber512.name();
    const _: Family = Scheme::Kyber512.family();
    const _: bool = Scheme::Kyber512.is_fips();
    const _: u8 = Scheme::Kyber512.level();
    const _: usize = Scheme::Kyber512.public_key_bytes();
    const _: usize = Scheme::Kyber512.secret_key_bytes();
    const _: usize = Scheme::Kyber512.output_bytes();
    let _: Vec<(Scheme, Op)> = Scheme::calls().collect();

    const _: [Op; 3] = Family::Kem.ops();
    const _: usize = Family::Dsa.seed_bytes();

    const _: &[Op] = Op::ALL;
    const _: &str = Op::Keygen.name();
    let _ = [Op::Keygen, Op::Encaps, Op::Decaps, Op::Sign, Op::Verify];
}

#[test]
fn each_typed_scheme_has_its_sizes_and_its_variant() {
    assert_eq!(KemScheme::<800, 1632, 768>::of(Scheme::Kyber512), Some(KYBER_512));
    assert_eq!(KemScheme::<1184, 2400, 1088>::of(Scheme::Kyber768), Some(KYBER_768));
    assert_eq!(KemScheme::<1568, 3168, 1568>::of(Scheme::Kyber1024), Some(KYBER_1024));
    assert_eq!(KemScheme::<800, 1632, 768>::of(Scheme::MlKem512), Some(ML_KEM_512));
    assert_eq!(KemScheme::<1184, 2400, 1088>::of(Scheme::MlKem768), Some(ML_KEM_768));
    assert_eq!(KemScheme::<1568, 3168, 1568>::of(Scheme::MlKem1024), Some(ML_KEM_1024));
    assert_eq!(DsaScheme::<1312, 2528, 2420>::of(Scheme::Dilithium2), Some(DILITHIUM_2));
    assert_eq!(DsaScheme::<1952, 4000, 3293>::of(Scheme::Dilithium3), Some(DILITHIUM_3));
    assert_eq!(DsaScheme::<2592, 4864, 4595>::of(Scheme::Dilithium5), Some(DILITHIUM_5));
    assert_eq!(DsaScheme::<1312, 2560, 2420>::of(Scheme::MlDsa44), Some(ML_DSA_44));
    assert_eq!(DsaScheme::<1952, 4032, 3309>::of(Scheme::MlDsa65), Some(ML_DSA_65));
    assert_eq!(DsaScheme::<2592, 4896, 4627>::of(Scheme::MlDsa87), Some(ML_DSA_87));
}

fn typed_calls(backend: &dyn Backend) -> (impl Kem<800, 1632, 768>, impl Dsa<1312, 2560, 2420>) {
    (ML_KEM_512.on(backend), ML_DSA_44.on(backend))
}

fn requests_and_replies(bytes: fn() -> Bytes) {
    let _ = [Framing::Prefix(Vec::<u8>::new()), Framing::Mu];
    let _: fn() -> Framing = Framing::raw;
    let _: fn(&[u8]) -> Result<Framing, Error> = Framing::pure;
    let _: fn(&[u8], &[u8]) -> Result<Framing, Error> = Framing::pre_hash;
    let _: fn(Scheme) -> Framing = Framing::standard;

    let _ = [
        Request::Keygen { seed: bytes() },
        Request::Encaps { pk: bytes(), coins: bytes() },
        Request::Decaps { sk: bytes(), ct: bytes() },
        Request::Sign { sk: bytes(), message: bytes(), framing: Framing::Mu, rnd: Some(bytes()) },
        Request::Verify { pk: bytes(), sm: bytes(), framing: Framing::Mu },
    ];
    let _: fn(&Request) -> Op = Request::op;
    let _: fn(&Request, Scheme) -> Result<(), Error> = Request::check;

    let _ = [
        Reply::Keys { pk: bytes(), sk: bytes() },
        Reply::Encapsulated { ct: bytes(), ss: bytes() },
        Reply::Decapsulated { ss: bytes() },
        Reply::Signed { sm: bytes() },
        Reply::Opened { m: bytes() },
        Reply::Refused(Refusal::Key),
    ];
    let _: fn(&Reply) -> Vec<(&'static str, &[u8])> = Reply::fields;
    let _: for<'a> fn(&'a Reply, &str) -> Option<&'a [u8]> = Reply::field;
}

fn errors(text: fn() -> String, fault: HardwareFault) {
    let _ = [Refusal::Signature, Refusal::Key, Refusal::Tag];
    let _ = [Misconduct::Overrun, Misconduct::ChangedInput, Misconduct::Unwritten];
    let _ = [
        Error::Refused(Refusal::Key),
        Error::Length { of: text(), argument: text(), expected: 0usize, actual: 0usize },
        Error::InvalidCall(text()),
        Error::Unsupported(text()),
        Error::MissingPe { pe: text(), id: 0u32 },
        Error::Busy { pe: text(), waited: Duration::ZERO },
        Error::Hung { pe: text(), deadline: Duration::ZERO },
        Error::SetAside { pe: text() },
        Error::UnknownReturn { pe: text(), value: 0i32 },
        Error::Failed { pe: text(), value: 0i32, meaning: text() },
        Error::LengthBeyondBuffer { pe: text(), argument: text(), length: 0u64, capacity: 0usize },
        Error::Misbehaved { pe: text(), what: Misconduct::Overrun, argument: text(), offset: 0i64 },
        Error::Hardware(Box::new(fault)),
        Error::OutOfMemory { requested: 0usize },
        Error::Device(text()),
        Error::Cancelled,
    ];
}

fn options(options: Options, calling: Calling) {
    let _: Duration = options.deadline;
    let _: bool = options.guard;
    let _: Calling = options.calling;
    let _: Cancel = options.cancel;

    let _: fn(&Cancel) = Cancel::cancel;
    let _: fn(&Cancel) -> bool = Cancel::is_cancelled;

    let _ = [Transfer::Separate, Transfer::Packed];
    let _: Transfer = calling.transfer;
    let _: NonZeroUsize = calling.batch;
    let _: Option<NonZeroUsize> = calling.instances;
    let _: fn(&Calling) -> usize = Calling::batch;
    let _: fn(&Calling) -> bool = Calling::is_pipelined;
}

fn executor() {
    let _: fn(Arc<dyn Device>, Options) -> Executor = Executor::new;
    let _: fn(Executor, Vec<PeSpec>) -> Executor = Executor::with_pes;
    let _: fn(&Executor, Calling) -> Executor = Executor::with_calling;
    let _: fn(&Executor) -> &dyn Device = Executor::device;
    let _: fn(&Executor) -> &[PeSpec] = Executor::pes;
    let _: fn(&Executor) -> Calling = Executor::calling;
    let _: fn(&Executor) -> Result<Cost, Error> = Executor::give_back;
    let _: fn(&Executor, &PeSpec, &Function, &[Call<'_>]) -> Vec<Result<Completed, Error>> =
        Executor::run;
    let _: fn(&Executor, Scheme, Op) -> Result<(&PeSpec, &Function), Error> = Executor::find;
    let _: fn(&Executor, Scheme, &Request) -> Result<(Reply, Cost), Error> = Executor::measure;
    let _: fn(&Executor, Scheme, &[&Request]) -> Vec<Result<(Reply, Cost), Error>> =
        Executor::measure_all;
}

async fn pipeline(pipeline: Pipeline, requests: fn() -> Vec<Request>) {
    let _: fn(&Executor, Scheme, Op) -> Result<Pipeline, Error> = Pipeline::new;
    let _: fn(&Pipeline) -> usize = Pipeline::instances;
    let _: fn(Pipeline) -> Result<Cost, Error> = Pipeline::close_blocking;
    let _: Vec<Result<Reply, Error>> = pipeline.run(stream::iter(requests())).collect().await;
    let _: Vec<Result<(Reply, Cost), Error>> =
        pipeline.measure(stream::iter(requests())).collect().await;
    let _: Result<(), Error> =
        pipeline.measure_blocking(requests(), |_: Result<(Reply, Cost), Error>| ());
    let _: Result<Cost, Error> = pipeline.close().await;
}

fn calls_and_their_costs(completed: Completed, cost: Cost, bus: BusCounts) {
    let _: Call<'_> = Call::new().input("m", &[0u8]).scalar("mlen", 1u64).on_card("out", 64u64);

    let _: Option<Refusal> = completed.refusal;
    let _: Vec<(String, Bytes)> = completed.outputs;
    let _: u64 = completed.value;
    let _: Cost = completed.cost;
    let _: fn(&mut Completed, &str) -> Option<Bytes> = Completed::take;

    let _: [Duration; 4] = [cost.start, cost.wait, cost.release, cost.clearing];
    let _: BusCounts = cost.bus;
    let _: Option<Cycles> = cost.cycles;

    let _: [u64; 4] =
        [bus.allocations, bus.register_writes, bus.interrupts, bus.clearing_transfers];
    let _: [u64; 4] = [bus.dma_transfers, bus.transfers_in, bus.bytes, bus.bytes_in];
}

fn simulation(extent: Extent, cycles: Cycles, fault: HardwareFault) {
    let _: fn(String, u64, usize) -> Extent = Extent::whole;
    let _: String = extent.name;
    let _: Option<u32> = extent.register;
    let _: u64 = extent.address;
    let _: [usize; 3] = [extent.readable, extent.writable, extent.result];

    let _: [u64; 4] = [cycles.total, cycles.waiting, cycles.loading, cycles.storing];

    let _: HardwareFault = HardwareFault::new(Breach::Burst, Some("m_axi"), "why");
    let _: [String; 2] = [fault.pe, fault.message];
    let _: Breach = fault.breach;
    let _: Option<String> = fault.port;
    let _: Option<u64> = fault.cycle;
}

/// These are also the values of `fault` in the JSON of `kat`.
#[test]
fn each_breach_has_its_name() {
    for (breach, name) in [
        (Breach::Handshake, "handshake"),
        (Breach::Burst, "burst"),
        (Breach::Access, "access"),
        (Breach::Interrupt, "interrupt"),
        (Breach::Stalls, "stalls"),
        (Breach::PowerUp, "power-up"),
        (Breach::Deadlock, "deadlock"),
        (Breach::Deadline, "deadline"),
        (Breach::Assertion, "assertion"),
    ] {
        assert_eq!(breach.name(), name);
    }
}

fn descriptions_of_pes(pe: PeSpec, function: Function, argument: Argument) {
    const _: u32 = spec::register(0usize);
    let _: fn() -> &'static [PeSpec] = builtin_pes;

    let _: PeSpec = PeSpec::new("name", 1u32, Vec::<Function>::new());
    let _: String = pe.name;
    let _: u32 = pe.id;
    let _: Vec<Function> = pe.functions;

    let _: Function = Function::new("name", [("n", Kind::Scalar)]);
    let _: fn(Function, &str, u32, Kind) -> Function = Function::with;
    let _: fn(&Function) -> bool = Function::has_count;
    let _: for<'a> fn(&'a Function, &str) -> Option<&'a Argument> = Function::argument;
    let _: String = function.name;
    let _: Option<Scheme> = function.scheme;
    let _: Vec<Argument> = function.arguments;
    let _: Vec<(i32, Meaning)> = function.returns;
    let _: NonZeroU16 = function.alignment;
    let _ = [Meaning::Done, Meaning::Refused(Refusal::Key), Meaning::Failed(String::new())];

    let _: String = argument.name;
    let _: u32 = argument.register;
    let _: Kind = argument.kind;
}

fn descriptions_of_arguments(buffer: Buffer, size: &Size) {
    const BUFFER: Buffer = Buffer::new(Size::fixed(32usize));
    let _ = [Kind::Input(BUFFER), Kind::Output(BUFFER), Kind::InOut(BUFFER)];
    let _ = [Kind::LengthOf(String::new()), Kind::Scalar, Kind::Constant(0u64)];
    let _ = [Kind::Count, Kind::Statuses, Kind::SameKey];
    let _: fn(&Kind) -> Option<&Buffer> = Kind::buffer;

    let _: fn(&Buffer, usize) -> usize = Buffer::padded;
    let _: fn(Buffer) -> Buffer = Buffer::secret;
    let _: fn(Buffer) -> Buffer = Buffer::key;
    let _: fn(Buffer, Size) -> Buffer = Buffer::with_room;
    let _: Size = buffer.size;
    let _: Option<Size> = buffer.room;
    let _: [bool; 3] = [buffer.secret, buffer.key, buffer.whole_words];
    let _: ByteOrder = buffer.order;
    let _ = [ByteOrder::Little, ByteOrder::Big(NonZeroU8::MIN), ByteOrder::Reversed];

    let _: fn(&str, i64) -> Size = Size::of;
    let _: fn(u32, &str, i64) -> Size = Size::times;
    let _: fn(&Size, usize) -> Option<(&str, Option<u64>)> = Size::solve;
    let _: Option<usize> = size.resolve(|_: &str| Some(1u64));
}

fn devices(info: DeviceInfo, pe: PeInfo, write: RegisterWrite) {
    let _: DeviceInfo = DeviceInfo::new("name", false);
    let _: String = info.name;
    let _: bool = info.physical;
    let _: Option<f64> = info.clock_mhz;

    let _: PeInfo = PeInfo::new("name", 1u32, 1usize);
    let _: String = pe.name;
    let _: u32 = pe.id;
    let _: usize = pe.instances;

    let _: fn(u32, u64) -> RegisterWrite = RegisterWrite::new;
    let _: u32 = write.register;
    let _: u64 = write.value;
}

fn libtapasco(card: CardInfo) {
    let _: fn() -> Result<Library, Error> = Library::find;
    let _: fn() -> Result<PathBuf, Error> = Library::locate;
    let _: fn(&Path) -> Result<Library, Error> = Library::load;
    let _: fn(&Library) -> &'static str = Library::release;
    let _: fn(&Library) -> Result<Vec<CardInfo>, Error> = Library::cards;
    let _: fn(&Library, u32) -> Result<Card, Error> = Library::open;
    let _: [u32; 3] = [card.index, card.vendor, card.product];
    let _: String = card.kind;
}

#[test]
fn the_virtual_card_has_its_vendor_id() {
    assert_eq!(EMULATED_VENDOR, 0x7071_6368_u32);
}

fn other_crates(plan: Plan) {
    let _: fn(DeviceName, Options) -> Result<Target, Error> = Target::open;
    let _: fn(&Target) -> &dyn Backend = Target::backend;
    let _: fn(&Target) -> String = Target::name;
    let _ = [DeviceName::Virtual, DeviceName::Software, DeviceName::Tapasco(0u32), DeviceName::Rtl];

    let _: fn(&Target, &Plan, &mut dyn FnMut(&str, u64)) -> Summary = pqcha_kat::run;
    let _: Vec<Scheme> = plan.schemes;
    let _: fn(&Summary) -> Verdict = Summary::verdict;
    let _ = [Verdict::Passed, Verdict::Failed, Verdict::BadInput];
    let _ = [Verdict::DeviceFailed, Verdict::Interrupted];

    use pqcha_kernels::Argument::{Pointer, Value};
    let _: fn() -> &'static [Kernel] = pqcha_kernels::all;
    let _: fn(&Kernel) -> &'static str = Kernel::name;
    let _: unsafe fn(&Kernel, &[pqcha_kernels::Argument]) -> i32 = Kernel::call;
    let _ = [Pointer(std::ptr::null_mut::<u8>()), Value(0u64)];
}

/// The methods that the traits provide. They can also be called through `dyn`.
fn provided_methods(backend: &dyn Backend, device: &dyn Device, instance: &mut dyn Instance) {
    let _: Vec<Result<Reply, Error>> = backend.perform_all(Scheme::Kyber512, &[] as &[&Request]);
    let _: Result<Vec<PeInfo>, Error> = device.inventory();
    instance.declare(&Vec::<Extent>::new);
    let _: Result<bool, Error> = instance.poll();
    let _: Option<Cycles> = instance.cycles();
}

/// A card with no PEs. It has only the methods that each trait requires, so a new one needs a default.
pub struct EmptyCard;

impl Device for EmptyCard {
    fn info(&self) -> DeviceInfo {
        DeviceInfo::new("empty", false)
    }

    fn instances(&self, _id: u32) -> Result<usize, Error> {
        Ok(0)
    }

    fn allocate(&self, bytes: usize) -> Result<u64, Error> {
        Err(Error::OutOfMemory { requested: bytes })
    }

    fn free(&self, _address: u64) -> Result<(), Error> {
        unimplemented!()
    }

    fn copy_in(&self, _address: u64, _data: &[u8]) -> Result<(), Error> {
        unimplemented!()
    }

    fn copy_out(&self, _address: u64, _data: &mut [u8]) -> Result<(), Error> {
        unimplemented!()
    }

    fn acquire(&self, _id: u32, _deadline: Instant) -> Result<Option<Box<dyn Instance>>, Error> {
        Ok(None)
    }
}

impl Instance for EmptyCard {
    fn start(&mut self, _arguments: &[RegisterWrite]) -> Result<(), Error> {
        unimplemented!()
    }

    fn wait(&mut self, _deadline: Instant) -> Result<bool, Error> {
        unimplemented!()
    }

    fn return_value(&mut self) -> Result<u64, Error> {
        unimplemented!()
    }
}

impl Backend for EmptyCard {
    fn perform(&self, _scheme: Scheme, _request: &Request) -> Result<Reply, Error> {
        unimplemented!()
    }
}

impl Kem<1, 2, 3> for EmptyCard {
    fn generate_keys(&self, _seed: &Secret<64>) -> Result<([u8; 1], Secret<2>), Error> {
        unimplemented!()
    }

    fn encapsulate(
        &self,
        _public_key: &[u8; 1],
        _coins: &Secret<32>,
    ) -> Result<([u8; 3], Secret<32>), Error> {
        unimplemented!()
    }

    fn decapsulate(
        &self,
        _secret_key: &Secret<2>,
        _ciphertext: &[u8; 3],
    ) -> Result<Secret<32>, Error> {
        unimplemented!()
    }
}

impl Dsa<1, 2, 3> for EmptyCard {
    fn generate_keys(&self, _seed: &Secret<32>) -> Result<([u8; 1], Secret<2>), Error> {
        unimplemented!()
    }

    fn sign(
        &self,
        _secret_key: &Secret<2>,
        _message: &[u8],
        _framing: &Framing,
        _rnd: Option<&Secret<32>>,
    ) -> Result<[u8; 3], Error> {
        unimplemented!()
    }

    fn verify(
        &self,
        _public_key: &[u8; 1],
        _message: &[u8],
        _framing: &Framing,
        _signature: &[u8; 3],
    ) -> Result<(), Error> {
        unimplemented!()
    }
}
