<form method="POST"></form>
