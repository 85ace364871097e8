const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Run an async task, retrying with exponential backoff when it fails.
 */
export async function withRetry(task, { attempts = 4, baseDelay = 200 } = {}) {
  let lastError;

  for (let attempt = 1; attempt <= attempts; attempt++) {
    try {
      return await task(attempt);
    } catch (error) {
      lastError = error;
      if (attempt === attempts) break;

      // Add jitter so that many clients don't retry at the same moment
      const delay = baseDelay * 2 ** (attempt - 1) * (0.5 + Math.random());
      console.warn(`Attempt ${attempt} failed, retrying in ${Math.round(delay)} ms`);
      await sleep(delay);
    }
  }

  throw new Error(`Gave up after ${attempts} attempts`, { cause: lastError });
}
