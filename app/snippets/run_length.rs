/// Compresses text into (character, count) runs.
pub fn encode(text: &str) -> Vec<(char, usize)> {
    let mut runs: Vec<(char, usize)> = Vec::new();
    for character in text.chars() {
        match runs.last_mut() {
            // Extend the current run if the character repeats
            Some((last, count)) if *last == character => *count += 1,
            _ => runs.push((character, 1)),
        }
    }
    runs
}

/// Expands runs back into the original text.
pub fn decode(runs: &[(char, usize)]) -> String {
    runs.iter()
        .map(|&(character, count)| character.to_string().repeat(count))
        .collect()
}

fn main() {
    let runs = encode("bookkeeper");
    println!("{runs:?}");
    assert_eq!(decode(&runs), "bookkeeper");
}
