//! The Rust examples of the release's docs, with the calls that they make there.

use std::error::Error;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{FutureExt, Stream, StreamExt, stream};
use pqcha_devices::{DeviceName, Target};
use pqcha_kat::{Plan, Verdict};
use pqcha_runtime::tapasco::Library;
use pqcha_runtime::{
    Backend, Calling, Dsa, Executor, Framing, Kem, ML_DSA_65, ML_KEM_512, ML_KEM_768, Op, Options,
    Pipeline, Request, Scheme, Secret,
};

use crate::names::EmptyCard;

#[test]
fn the_typed_calls_of_the_design_page_run() -> Result<(), Box<dyn Error>> {
    let target = Target::open(DeviceName::Virtual, Options::default())?;
    let seed = Secret::new(&[1; 64]);
    let coins = Secret::new(&[2; 32]);

    let kem = ML_KEM_768.on(target.backend());
    let (public_key, secret_key): ([u8; 1184], Secret<2400>) = kem.generate_keys(&seed)?;
    let (ciphertext, shared) = kem.encapsulate(&public_key, &coins)?;

    assert_eq!(kem.decapsulate(&secret_key, &ciphertext)?, shared);
    Ok(())
}

#[test]
fn the_key_exchange_runs() -> Result<(), Box<dyn Error>> {
    fn random<const N: usize>() -> Result<Secret<N>, String> {
        Secret::try_fill(getrandom::fill).map_err(|error| error.to_string())
    }

    let target = Target::open(DeviceName::Virtual, Options::default())?;
    let kem = ML_KEM_768.on(target.backend());
    let dsa = ML_DSA_65.on(target.backend());
    let framing = Framing::pure(b"key exchange example")?;

    let (encapsulation_key, decapsulation_key) = kem.generate_keys(&random()?)?;
    let (verifying_key, signing_key) = dsa.generate_keys(&random()?)?;

    let (ciphertext, sent) = kem.encapsulate(&encapsulation_key, &random()?)?;
    let signature = dsa.sign(&signing_key, &ciphertext, &framing, Some(&random()?))?;

    dsa.verify(&verifying_key, &ciphertext, &framing, &signature)?;
    let received = kem.decapsulate(&decapsulation_key, &ciphertext)?;
    assert_eq!(sent, received);
    assert_eq!(target.name(), "virtual");
    Ok(())
}

#[test]
fn the_example_of_the_runtime_runs() {
    use pqcha_runtime::Error;

    fn agree(card: &dyn Backend, seed: &Secret<64>, coins: &Secret<32>) -> Result<bool, Error> {
        let kem = ML_KEM_768.on(card);
        let (public_key, secret_key) = kem.generate_keys(seed)?;
        let (ciphertext, sent) = kem.encapsulate(&public_key, coins)?;
        Ok(kem.decapsulate(&secret_key, &ciphertext)? == sent)
    }

    let target = Target::open(DeviceName::Software, Options::default()).unwrap();
    assert_eq!(agree(target.backend(), &Secret::new(&[1; 64]), &Secret::new(&[2; 32])), Ok(true));
}

#[test]
fn the_pipeline_of_the_calling_page_builds_and_names_a_missing_pe() {
    async fn example(
        executor: &Executor,
        requests: impl Stream<Item = Request>,
    ) -> Result<(), Box<dyn Error>> {
        let mut calling = Calling::default();
        calling.batch = 256.try_into()?;
        calling.instances = Some(4.try_into()?);
        let pipeline =
            Pipeline::new(&executor.with_calling(calling), Scheme::MlKem768, Op::Encaps)?;
        // The replies borrow the pipeline, so they must be dropped before it is closed.
        {
            let mut replies = pin!(pipeline.run(requests));
            while let Some(reply) = replies.next().await {
                reply?;
            }
        }
        pipeline.close().await?;
        Ok(())
    }

    let executor = Executor::new(Arc::new(EmptyCard), Options::default());
    let error = example(&executor, stream::empty()).now_or_never().unwrap().unwrap_err();
    assert!(matches!(error.downcast_ref(), Some(pqcha_runtime::Error::MissingPe { id: 2132, .. })));
}

#[test]
fn the_example_of_the_pipeline_builds_and_names_a_missing_pe() {
    use pqcha_runtime::Error;

    async fn refused(card: &Executor, requests: Vec<Request>) -> Result<usize, Error> {
        let pipeline = Pipeline::new(card, Scheme::MlKem768, Op::Encaps)?;
        let replies = pipeline.run(stream::iter(requests));
        let count = replies.filter(|reply| std::future::ready(reply.is_err())).count().await;
        pipeline.close().await?;
        Ok(count)
    }

    let executor = Executor::new(Arc::new(EmptyCard), Options::default());
    let result = refused(&executor, Vec::new()).now_or_never().unwrap();
    assert!(matches!(result, Err(Error::MissingPe { id: 2132, .. })));
}

#[expect(dead_code, reason = "it would open a real card, so it is only built")]
fn the_example_of_libtapasco() -> Result<Executor, pqcha_runtime::Error> {
    let card = Library::find()?.open(0)?;
    let executor = Executor::new(Arc::new(card), Options::default());
    Ok(executor)
}

#[test]
fn the_example_of_kat_runs() -> Result<(), pqcha_runtime::Error> {
    let mut options = Options::default();
    options.guard = true;
    let target = Target::open(DeviceName::Virtual, options)?;
    let mut plan = Plan::default();
    plan.schemes = vec![Scheme::MlKem512];
    let summary = pqcha_kat::run(&target, &plan, &mut |_, _| ());
    assert_eq!(summary.verdict(), Verdict::Passed);
    Ok(())
}

#[test]
#[allow(unsafe_code, reason = "the example calls a kernel's C")]
fn the_example_of_the_kernels_runs() {
    use pqcha_kernels::Argument::Pointer;

    let kernels = pqcha_kernels::all();
    let keygen = kernels.iter().find(|kernel| kernel.name() == "mlkem768_keygen").unwrap();
    let mut pk = [0u64; 1184 / 8];
    let mut sk = [0u64; 2400 / 8];
    let mut coins = [7u64; 64 / 8];
    let arguments =
        [&mut pk[..], &mut sk, &mut coins].map(|words| Pointer(words.as_mut_ptr().cast()));
    // SAFETY: the buffers are distinct, aligned, and of ML-KEM-768's sizes.
    assert_eq!(unsafe { keygen.call(&arguments) }, 0);
    // The secret key embeds the public one.
    assert_eq!(sk[144..292], pk);
}

#[test]
fn the_example_of_the_model_runs() -> Result<(), pqcha_runtime::Error> {
    let model = pqcha_software::Model::default();
    let (public_key, _) = ML_KEM_512.on(&model).generate_keys(&Secret::new(&[7; 64]))?;
    assert_eq!(public_key.len(), 800);
    Ok(())
}
