import java.util.ArrayDeque;
import java.util.Deque;

public class BracketChecker {
    private static final String OPENING = "([{";
    private static final String CLOSING = ")]}";

    /**
     * Finds the first bracket that has no partner.
     *
     * @param text the text to check
     * @return its index, or -1 if all brackets are balanced
     */
    public static int firstUnmatched(String text) {
        Deque<Integer> open = new ArrayDeque<>();

        for (int i = 0; i < text.length(); i++) {
            char current = text.charAt(i);
            int kind = CLOSING.indexOf(current);

            if (OPENING.indexOf(current) >= 0) {
                open.push(i);
            } else if (kind >= 0) {
                // A closing bracket must match the most recent opening one
                if (open.isEmpty() || text.charAt(open.pop()) != OPENING.charAt(kind)) {
                    return i;
                }
            }
        }

        return open.isEmpty() ? -1 : open.peekLast();
    }
}
