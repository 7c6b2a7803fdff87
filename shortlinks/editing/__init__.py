"""What creating and editing a link needs beside validation, and the form that pages share."""
